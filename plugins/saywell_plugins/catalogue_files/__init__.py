"""Responses in YAML, CSV and XLSX files, and `saywell export`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from saywell.contracts import CatalogueReader
from saywell.plugin import Component, Setup, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def saywell_catalogue_readers() -> Iterable[Component[CatalogueReader]]:
    yield Component("yaml", lambda _: _reader("yaml"))
    yield Component("csv", lambda _: _reader("csv"))
    yield Component("xlsx", lambda _: _reader("xlsx"))


@hookimpl
def saywell_commands() -> Iterable[Component["click.Command"]]:
    yield Component("export", _export)


def _export(_: Setup[None]) -> "click.Command":
    from saywell_plugins.catalogue_files.export import command

    return command


def _reader(name: str) -> CatalogueReader:
    from saywell_plugins.catalogue_files.formats import FORMATS

    return FORMATS[name]
