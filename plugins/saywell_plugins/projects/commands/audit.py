from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import click

import saywell as p
from saywell_plugins.projects.explaining import records
from saywell_plugins.projects.options import project_argument, store_option
from saywell_plugins.projects.output import counted, indented, json_option, say, to_json
from saywell_plugins.projects.terminal import run

T = TypeVar("T")

LATEST = 20


@click.command("audit")
@project_argument
@click.option("--turn", metavar="ID", help="Print this reply's record.")
@click.option("--session", metavar="ID", help="Print the record of each reply in this session.")
@click.option("--response", metavar="ID", help="List every reply that used this response.")
@click.option("--version", help="With --response: only this version of it.")
@click.option("--inserted", is_flag=True, help="With --response: only where code inserted it.")
@store_option
@json_option
def command(
    project: Path,
    turn: str | None,
    session: str | None,
    response: str | None,
    version: str | None,
    inserted: bool,
    overrides: dict[str, Any],
    as_json: bool,
) -> None:
    """Print the stored record of replies.

    With no option it lists the latest. It reads the store of PROJECT, or the one that --store names, and
    needs no key.
    """
    from saywell_plugins.projects.opening import open_records

    if sum(given is not None for given in (turn, session, response)) > 1:
        raise click.UsageError("Give one of --turn, --session and --response.")
    if (version is not None or inserted) and response is None:
        raise click.UsageError("--version and --inserted need --response ID.")

    async def audit() -> None:
        async with open_records(project, overrides) as server:
            if turn is not None:
                record = await server.get_report(turn)
                say(*[to_json(records.as_data(record))] if as_json else records.in_full(record))
            elif session is not None:
                await _session(server, session, as_json)
            elif response is not None:
                await _uses(server, response, version, inserted, as_json)
            else:
                await _latest(server, as_json)

    run(audit())


async def _latest(server: p.Server, as_json: bool) -> None:
    found = await server.find_records(limit=LATEST)
    if as_json:
        say(to_json(list(map(records.as_data, found))))
    else:
        say(*map(records.in_one_line, found) if found else ["The store holds no replies."])


async def _session(server: p.Server, session_id: str, as_json: bool) -> None:
    info = (await server.get_session(session_id)).info
    found = [record async for record in records.every_record(server, session_id=session_id)][::-1]
    if as_json:
        say(to_json(list(map(records.as_data, found))))
        return
    customer = f"customer {info.customer_id}" if info.customer_id else "a guest"
    say(f"Session {info.id}, with {customer}: {counted(len(found), 'turn')}.")
    for record in found:
        say("", *records.in_full(record))


async def _uses(
    server: p.Server, response_id: str, version: str | None, inserted: bool, as_json: bool
) -> None:
    """Printed as they are read, since there may be millions."""
    totals: Counter[tuple[str, bool]] = Counter()
    samples: dict[str, str] = {}
    async for record in records.every_record(server, response_id=response_id, version=version):
        use = records.use_of(response_id, record)
        if use.inserted or not inserted:
            say(f"{',' if totals else '['}{to_json(use)}" if as_json else str(use))
            totals[use.version, use.inserted] += 1
            samples.setdefault(use.version, use.turn_id)
    if as_json:
        say("]" if totals else "[]")
        return
    for used, turn_id in samples.items():
        response = (await server.get_report(turn_id)).catalogue.responses[response_id]
        approver = f", approved by {response.approved_by}" if response.approved_by else ""
        say(
            f"\nVersion {used}{approver}: inserted in {counted(totals[used, True], 'reply', 'replies')}"
            + ("." if inserted else f", only shown in {totals[used, False]:,}."),
            f"  {indented(response.template, 2)}",
        )
    if not totals:
        say(f"No stored reply used {'that version of ' if version else ''}the response {response_id!r}.")
