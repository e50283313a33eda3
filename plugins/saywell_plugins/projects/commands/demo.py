from pathlib import Path
from typing import Any

import click

from saywell_plugins.projects.options import address_options, explain_option, model_options
from saywell_plugins.projects.terminal import run, tell

DEMO = Path(__file__).parents[1] / "demo"

WELCOME = "This is Wren, the assistant of Larkfield Bank, which is made up. Try:"
QUESTIONS = (
    "I think I left my card on the bus",
    "Will you charge me for paying in euros?",
    "What time do you close on Saturday, and what's your phone number?",
)
NEEDING_A_MODEL = (
    "How much is in my savings?",
    "Move £50 from my current account to savings",
    "I don't recognise a payment to Nimbus Games",
)
OFF_TOPIC = ("Who will win the league? (It has no approved answer, and will say so.)",)


@click.command("demo")
@model_options
@explain_option
@click.option("--web", is_flag=True, help="Open the web console in place of the terminal chat.")
@address_options
def command(overrides: dict[str, Any], address: dict[str, Any], explain: bool, web: bool) -> None:
    """Talk to a sample bank's agent. It needs no key."""
    from saywell_plugins.projects.chatting.chat import Chat
    from saywell_plugins.projects.project import open_project
    from saywell_plugins.projects.serving import serve

    async def demo() -> bool:
        async with open_project(DEMO, allow_no_model=True, home=None, **overrides) as project:
            tries = QUESTIONS + (NEEDING_A_MODEL if project.has_model else OFF_TOPIC)
            welcome = "\n  ".join([WELCOME, *tries])
            if not web:
                return await Chat(project, explain=explain).run(welcome)
            tell(welcome)
            await serve(project, address | {"open_browser": True})
            return True

    if address and not web:
        raise click.UsageError("--host and --port are for the web console; add --web.")
    if not run(demo()):
        raise click.exceptions.Exit(1)
