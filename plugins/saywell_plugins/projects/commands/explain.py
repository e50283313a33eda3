from pathlib import Path
from typing import Any

import click

from saywell_plugins.projects.options import store_option
from saywell_plugins.projects.output import json_option, say, to_json
from saywell_plugins.projects.terminal import run


def _fields(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for pair in given:
        path, equals, value = pair.partition("=")
        *parents, name = path.split(".")
        holder = fields
        for parent in parents:
            holder = holder.setdefault(parent, {}) if isinstance(holder, dict) else holder
        if not (equals and name and isinstance(holder, dict)):
            raise click.BadParameter(f"write {pair!r} like eta=Friday or order.total=12.50, each name once.")
        holder[name] = value
    return fields


@click.command("explain")
@click.argument("words", nargs=-1, metavar='[PROJECT] ["MESSAGE"]')
@click.option("--turn", metavar="ID", help="A past turn, in place of a message.")
@click.option("-r", "--response", "asked", metavar="ID", multiple=True, help="Explain just this response.")
@click.option("--match", "matched", metavar="RULE", multiple=True, help="Suppose that this rule matched.")
@click.option(
    "--field", "fields", metavar="NAME=VALUE", multiple=True, callback=_fields, help="As if from a tool."
)
@click.option("--earlier", metavar="TEXT", multiple=True, help="Earlier messages in turn, the agent's last.")
@click.option("--locale", help="The customer's locale, such as fr.")
@click.option("--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The day.")
@click.option("--draft", metavar="TEXT", help="A reply, for the reviewer's shortlist.")
@click.option("--no-model", is_flag=True, help="As the agent answers when it has no model.")
@store_option
@json_option
def command(
    words: tuple[str, ...],
    turn: str | None,
    asked: tuple[str, ...],
    overrides: dict[str, Any],
    as_json: bool,
    **suppose: Any,
) -> None:
    """Say why responses do or do not reach the writer and reviewer.

    Give a customer's MESSAGE in quotes, or a past turn with --turn. No model is called.
    """
    from saywell_plugins.projects.explaining.explanation import in_words
    from saywell_plugins.projects.explaining.subjects import explain_message, explain_turn

    if turn and (len(words) > 1 or any(suppose.values())):
        raise click.UsageError("A past turn is explained as it was: give --turn no message or suppositions.")
    is_only_a_project = len(words) == 1 and (words[0] == "." or words[0].endswith((".yaml", ".yml", "/")))
    if not turn and (len(words) not in (1, 2) or is_only_a_project):
        raise click.UsageError(
            'Give a message in quotes, as in saywell explain "Where is it?", or --turn ID.'
        )
    project = Path(words[0] if len(words) == (1 if turn else 2) else ".")
    if turn:
        explanation = run(explain_turn(project, overrides, turn, asked))
    else:
        explanation = run(explain_message(project, words[-1], asked, **suppose))
    say(*[to_json(explanation)] if as_json else in_words(explanation, each_in_full=bool(asked)))
