from pathlib import Path
from typing import Any

import click

from saywell_plugins.projects.options import explain_option, project_argument, reload_option, server_options
from saywell_plugins.projects.terminal import run


@click.command("chat")
@project_argument
@server_options
@reload_option
@explain_option
@click.option("--customer", metavar="NAME", help="Chat as a new customer with this name, not as a guest.")
@click.option("--locale", metavar="LOCALE", help="The conversation's locale, such as fr or pt-BR.")
def command(project: Path, overrides: dict[str, Any], customer: str | None, **options: Any) -> None:
    """Talk to a project's agent.

    PROJECT is an agent.yaml or its folder; by default, this one. Lines may be piped in.
    """
    from saywell_plugins.projects.chatting.chat import Chat
    from saywell_plugins.projects.project import open_project

    async def chat() -> bool:
        async with open_project(project, allow_no_model=True, **overrides) as opened:
            known = await opened.server.create_customer(customer) if customer else None
            return await Chat(opened, customer=known, **options).run()

    if not run(chat()):
        raise click.exceptions.Exit(1)
