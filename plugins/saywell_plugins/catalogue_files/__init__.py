"""Responses in YAML, CSV and XLSX files, and `saywell export`."""

from collections.abc import Iterable

from saywell.contracts import CatalogueReader
from saywell.plugin import Component, hookimpl


@hookimpl
def saywell_catalogue_readers() -> Iterable[Component[CatalogueReader]]:
    yield Component("yaml", lambda _: _reader("yaml"))
    yield Component("csv", lambda _: _reader("csv"))
    yield Component("xlsx", lambda _: _reader("xlsx"))


def _reader(name: str) -> CatalogueReader:
    from saywell_plugins.catalogue_files.formats import FORMATS

    return FORMATS[name]
