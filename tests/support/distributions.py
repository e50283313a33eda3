"""Distributions that are installed for one test: real metadata, on a temporary `sys.path`."""

import importlib.metadata
import sys
from textwrap import dedent

import pytest

PRELUDE = "import saywell as p\nfrom saywell.plugin import Component, Provider, hookimpl\n"


def write_metadata(site, distribution, entry_points):
    info = site / f"{distribution.replace('-', '_')}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n")
    lines = (f"{name} = {module}\n" for name, module in entry_points.items())
    (info / "entry_points.txt").write_text("[saywell]\n" + "".join(lines))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """`install("acme", source)` installs the distribution `acme-dist`, whose plugin is `acme`."""
    site, modules = tmp_path / "site", []

    def install(name, source):
        modules.append(module := f"{name}_module")
        write_metadata(site, f"{name}-dist", {name: module})
        (site / f"{module}.py").write_text(PRELUDE + dedent(source))
        monkeypatch.syspath_prepend(site)
        importlib.metadata.MetadataPathFinder().invalidate_caches()
        return module

    yield install
    for module in modules:
        sys.modules.pop(module, None)
