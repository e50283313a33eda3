from pathlib import Path
from typing import Any

import click

from saywell import ConfigurationError
from saywell_plugins.projects.options import address_options, project_argument, reload_option, server_options
from saywell_plugins.projects.terminal import run


@click.command("serve")
@project_argument
@server_options
@address_options
@reload_option
def command(project: Path, overrides: dict[str, Any], address: dict[str, Any], reload: bool) -> None:
    """Serve the HTTP API and the web console.

    PROJECT is an agent.yaml or its folder (by default, this one), or a Python script that opens a Server.
    """
    from saywell_plugins.projects.project import open_project
    from saywell_plugins.projects.scripts import serve_script
    from saywell_plugins.projects.serving import serve

    async def serve_project() -> None:
        async with open_project(project, **overrides) as opened:
            await serve(opened, address, reload=reload)

    if project.suffix != ".py":
        run(serve_project())
    elif reload:
        raise ConfigurationError(
            "--reload follows an agent.yaml, not a script; leave it out, and restart instead."
        )
    else:
        serve_script(project, overrides, address)
