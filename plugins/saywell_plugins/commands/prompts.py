"""`saywell prompts`."""

import asyncio
from collections.abc import Mapping

import click

from saywell import NotFoundError, PromptBuilder, PromptSections, Server
from saywell.plugin import slots, suggest
from saywell.records import Route


@click.command("prompts")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List each route's prompt sections, or print one's template.

    NAME is a section's name, or its name in code. Only the template goes to standard output, byte for byte.
    """
    routes, in_code = asyncio.run(_templates()), _names_in_code()
    if name is None:
        for route, sections in routes.items():
            click.secho(route, bold=True)
            for section, template in sections.items():
                click.echo(f"    {section:<36} {_props(template)}".rstrip())
        return

    templates = {section: template for sections in routes.values() for section, template in sections.items()}
    spellings = {code.removeprefix("PromptSections."): section for section, code in in_code.items()}
    section = spellings.get(name.removeprefix("p.").removeprefix("PromptSections."), name)
    if section not in templates:
        raise NotFoundError(f"No prompt has a section {name!r}; {suggest(name, templates)}")
    click.echo(f"In code: p.{in_code[section]}", err=True)
    click.echo(f"Routes:  {', '.join(route for route in routes if section in routes[route])}", err=True)
    click.echo(f"Props:   {_props(templates[section]) or 'none'}\n", err=True)
    click.echo(templates[section].encode(), nl=False)
    click.echo(err=True)


async def _templates() -> Mapping[Route, Mapping[str, str]]:
    async with Server(models={"*": "catalogue"}, store="memory") as server:
        return {
            route: server.default_prompts.templates(route) for route in Route if route.kind == "generation"
        }


def _names_in_code() -> dict[str, str]:
    shared = {value: f"PromptBuilder.{name}" for name, value in vars(PromptBuilder).items() if name.isupper()}
    return shared | {
        member.value: f"PromptSections.{group}.{member.name}"
        for group, members in vars(PromptSections).items()
        if not group.startswith("_")
        for member in members
    }


def _props(template: str) -> str:
    return " ".join(f"{{{slot}}}" for slot in slots(template))
