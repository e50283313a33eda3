"""For plugin authors, with `saywell.contracts` and `saywell.records`."""

from saywell.components import Component, Provider, Setup
from saywell.conversion import dump, load, load_event, plain, structure
from saywell.editing import response_fault
from saywell.errors import suggest
from saywell.hookspecs import hookimpl
from saywell.loading import PluginInfo, installed_plugins
from saywell.prompting.builder import slots
from saywell.schemas import schema_of

__all__ = [
    "Component",
    "PluginInfo",
    "Provider",
    "Setup",
    "dump",
    "hookimpl",
    "installed_plugins",
    "load",
    "load_event",
    "plain",
    "response_fault",
    "schema_of",
    "slots",
    "structure",
    "suggest",
]
