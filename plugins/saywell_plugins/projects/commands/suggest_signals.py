from pathlib import Path
from typing import Any

import click

from saywell_plugins.projects.options import model_options, project_argument
from saywell_plugins.projects.terminal import run


@click.command("suggest-signals")
@project_argument
@click.option("-r", "--response", "asked", metavar="ID", multiple=True, help="Only for this response.")
@click.option("--count", type=click.IntRange(1, 50), default=8, show_default=True, help="The most for each.")
@click.option(
    "--limit", type=click.IntRange(1), default=100, show_default=True, help="The most responses, a call each."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new .csv or .yaml file to write.",
)
@model_options
def command(project: Path, overrides: dict[str, Any], **options: Any) -> None:
    """Have a model propose signals, in a separate file for review.

    It asks about each response that has fewer than --count. The project's own files are not changed.
    """
    from saywell_plugins.projects.suggesting.run import suggest_signals

    if not run(suggest_signals(project, overrides, **options)):
        raise click.exceptions.Exit(1)
