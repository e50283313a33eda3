"""`saywell plugins`."""

from collections import defaultdict
from importlib.metadata import version

import click

from saywell.plugin import PluginInfo, installed_plugins

_STATES = {"enabled": "loaded", "installed": "loaded; used only where you name it"}


@click.command("plugins")
def command() -> None:
    """List the installed plugins and what each provides.

    The exit status is 1 if any did not load.
    """
    plugins = installed_plugins()
    for plugin in plugins:
        state = click.style("did not load", fg="red") if plugin.error else _STATES[plugin.status]
        origin = f"{plugin.distribution} {version(plugin.distribution)}"
        click.echo(f"{click.style(plugin.name, bold=True)} ({origin}): {state}")
        for line in [plugin.error] if plugin.error else _offers(plugin):
            click.echo(f"    {line}")
    if any(plugin.error for plugin in plugins):
        raise SystemExit(1)


def _offers(plugin: PluginInfo) -> list[str]:
    names = defaultdict(list)
    for kind, name in plugin.provides:
        names[kind].append(name)
    return [f"{kind.replace('_', ' ')}: {', '.join(names[kind])}" for kind in names]
