"""For plugin authors, with `saywell.contracts` and `saywell.records`."""

from saywell.components import Component, Provider, Setup
from saywell.conversion import dump, load, load_event, plain, structure
from saywell.errors import suggest
from saywell.hookspecs import hookimpl

__all__ = [
    "Component",
    "Provider",
    "Setup",
    "dump",
    "hookimpl",
    "load",
    "load_event",
    "plain",
    "structure",
    "suggest",
]
