"""Arguments and options that the commands share.

@click.command()
@project_argument
@server_options
def command(project: Path, overrides: dict[str, Any]) -> None: ...   # open_project(project, **overrides)
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import saywell as p

Command = Callable[..., Any]

project_argument = click.argument("project", default=".", type=click.Path(path_type=Path))
reload_option = click.option("--reload", is_flag=True, help="Pick up edits to the project's files.")
explain_option = click.option(
    "--explain", is_flag=True, help="Show the examples, rules, tools and reviews behind each reply."
)


def model_options(command: Command) -> Command:
    """`--model` and its details, handed to the command in `overrides`."""

    @click.option("--model", metavar="PROVIDER[:MODEL]", help="The chat model, in place of the project's.")
    @click.option("--base-url", metavar="URL", help="The server of --model.")
    @click.option("--api-key-env", metavar="NAME", help="The environment variable with the key for --model.")
    @click.option("--timeout", type=float, metavar="SECONDS", help="How long one call to --model may take.")
    @wraps(command)
    def with_model(model: str | None, **given: Any) -> Any:
        from saywell_plugins.projects.agent_file import ModelEntry
        from saywell_plugins.projects.arguments import model_config

        details = {name: given.pop(name) for name in ("base_url", "api_key_env", "timeout")}
        overrides = given.pop("overrides", {})
        if model:
            overrides["models"] = {"*": model_config(ModelEntry(model=model, **details))}
        elif any(details.values()):
            raise p.ConfigurationError(
                "--base-url, --api-key-env and --timeout need a model; add --model, as in compatible:NAME."
            )
        return command(**given, overrides=overrides)

    return with_model


def store_option(command: Command) -> Command:
    """`--store`, handed to the command in `overrides`."""

    @click.option(
        "--store",
        metavar="URL",
        envvar="SAYWELL_STORE",
        show_envvar=True,
        help="Where sessions are kept: memory, sqlite:///FILE or postgresql://...",
    )
    @wraps(command)
    def with_store(store: str | None, **given: Any) -> Any:
        overrides = given.pop("overrides", {}) | ({"store": store} if store else {})
        return command(**given, overrides=overrides)

    return with_store


def server_options(command: Command) -> Command:
    return model_options(store_option(command))


def address_options(command: Command) -> Command:
    """`--host` and `--port`, handed to the command in `address` as options of `Server.serve`."""

    @click.option("--host", help="The address to listen on. By default, this machine alone can connect.")
    @click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on.")
    @wraps(command)
    def with_address(**given: Any) -> Any:
        address = {name: value for name in ("host", "port") if (value := given.pop(name)) is not None}
        return command(**given, address=address)

    return with_address
