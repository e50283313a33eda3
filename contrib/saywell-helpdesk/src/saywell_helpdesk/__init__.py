"""Catalogue readers for Rasa, Zendesk and Intercom: `agent.load_responses(path, reader="zendesk")`."""

from collections.abc import Iterable
from importlib import import_module

from saywell.contracts import CatalogueReader
from saywell.plugin import Component, hookimpl


@hookimpl
def saywell_catalogue_readers() -> Iterable[Component[CatalogueReader]]:
    yield Component("rasa", lambda _: _reader("rasa"))
    yield Component("zendesk", lambda _: _reader("zendesk"))
    yield Component("intercom", lambda _: _reader("intercom"))


def _reader(name: str) -> CatalogueReader:
    reader: CatalogueReader = import_module(f"saywell_helpdesk.{name}").READER
    return reader
