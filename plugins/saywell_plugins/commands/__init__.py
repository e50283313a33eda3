"""The commands for people who extend Saywell."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from saywell.plugin import Component, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def saywell_commands() -> Iterable[Component["click.Command"]]:
    yield Component("new", lambda _: resolve_name(f"{__name__}.new:command"))
    yield Component("plugins", lambda _: resolve_name(f"{__name__}.plugins:command"))
    yield Component("prompts", lambda _: resolve_name(f"{__name__}.prompts:command"))
