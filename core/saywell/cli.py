"""The `saywell` command. Every subcommand comes from a plugin."""

import gc
from functools import cached_property
from typing import Any

import click

from saywell.components import Setup
from saywell.errors import SaywellError
from saywell.loading import Registry
from saywell.workshop import call_factory, settings_for


async def _no_index(*_: object) -> Any:
    raise SaywellError("A command has no server to index with until it opens one.")


class _Commands(click.Group):
    @cached_property
    def _registry(self) -> Registry:
        return Registry()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(found.name for found in self._registry.all("commands"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        source = self._registry.find("commands", cmd_name)
        setup = Setup(settings=settings_for(source, {}), data_dir=None, index=_no_index)
        command: click.Command = call_factory(source, source.component.factory, setup, (click.Command,))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SaywellError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="saywell")
def main() -> None:
    """Customer-facing AI agents that speak in your approved wording."""
    gc.freeze()  # What has been imported stays to the end, so the collector need not walk it again and again.
