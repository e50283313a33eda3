"""Agents kept as files, and the commands that work on them."""

from collections.abc import Iterable
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, Any

from saywell.plugin import Component, hookimpl

if TYPE_CHECKING:
    import click

    from saywell_plugins.projects.project import Project, open_project

__all__ = ["Project", "open_project"]


@hookimpl
def saywell_commands() -> Iterable[Component["click.Command"]]:
    """Each module of `commands/` defines `command`, which goes by the module's name."""
    for module in iter_modules([str(Path(__file__).with_name("commands"))]):
        yield _command(module.name)


def _command(module: str) -> Component["click.Command"]:
    return Component(
        module.replace("_", "-"), lambda _: resolve_name(f"{__name__}.commands.{module}:command")
    )


def __getattr__(name: str) -> Any:
    """Every server imports this package, and few of them read a project."""
    if name in __all__:
        return resolve_name(f"{__name__}.project:{name}")
    raise AttributeError(name)
