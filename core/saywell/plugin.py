"""For plugin authors, with `saywell.contracts` and `saywell.records`."""

from importlib import import_module
from typing import TYPE_CHECKING

from saywell.components import Component, Provider, Setup
from saywell.conversion import dump, load, load_event, plain, structure
from saywell.editing import response_fault
from saywell.errors import suggest
from saywell.hookspecs import hookimpl
from saywell.loading import PluginInfo, installed_plugins
from saywell.prompting.builder import slots
from saywell.schemas import schema_of

if TYPE_CHECKING:
    from saywell.yaml_text import YamlNode, dump_yaml, parse_yaml
else:

    def __getattr__(name):
        """Every server imports this module, and only some read YAML."""
        if name in __all__:
            return getattr(import_module("saywell.yaml_text"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Component",
    "PluginInfo",
    "Provider",
    "Setup",
    "YamlNode",
    "dump",
    "dump_yaml",
    "hookimpl",
    "installed_plugins",
    "load",
    "load_event",
    "parse_yaml",
    "plain",
    "response_fault",
    "schema_of",
    "slots",
    "structure",
    "suggest",
]
