import re
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

import saywell as p
from saywell.records import now
from saywell_plugins.projects.options import project_argument, store_option
from saywell_plugins.projects.output import counted, json_option, moment, say, to_json
from saywell_plugins.projects.terminal import printable, run

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def _age(_: click.Context, __: click.Parameter, given: str | None) -> timedelta | None:
    if given is None:
        return None
    if not (age := re.fullmatch(r"([1-9][0-9]{0,3}) ?([hdw])(?:ours?|ays?|eeks?)?", given)):
        raise click.BadParameter("write it like 90d, 12h or 6w, with a number from 1 to 9999.")
    return timedelta(**{_UNITS[age[2]]: int(age[1])})


@click.command("erase")
@project_argument
@click.option("--customer", metavar="ID", help="Erase this customer, with all of their sessions.")
@click.option("--session", metavar="ID", help="Erase this session, such as a guest's.")
@click.option(
    "--older-than", metavar="AGE", callback=_age, help="Erase sessions idle for so long: 90d, 12h, 6w."
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@store_option
@json_option
def command(
    project: Path,
    customer: str | None,
    session: str | None,
    older_than: timedelta | None,
    yes: bool,
    overrides: dict[str, Any],
    as_json: bool,
) -> None:
    """Erase a customer, a session or old sessions, beyond recovery.

    It works on the store of PROJECT, or the one that --store names, and needs no key.
    """
    from saywell_plugins.projects.opening import open_records

    if sum(given is not None for given in (customer, session, older_than)) != 1:
        raise click.UsageError("Say what to erase, with one of --customer, --session and --older-than.")

    async def describe() -> str:
        async with open_records(project, overrides) as server:
            if older_than:
                return f"every session in which nothing has happened since {moment(now() - older_than)}"
            if customer is not None:
                name = (await server.get_customer(customer)).name
                sessions = counted(await _sessions(server, customer), "session")
                return f"the customer {customer} ({name}) and {sessions}"
            info = (await server.get_session(session or "")).info
            return f"the session {info.id}, begun {moment(info.created_at)}"

    async def erase() -> list[str]:
        async with open_records(project, overrides) as server:
            if older_than:
                return await server.delete_old_sessions(older_than)
            if customer is not None:
                return await server.erase_customer(customer)
            await server.delete_session(session or "")
            return [session or ""]

    if not yes:
        question = printable(f"Erase {run(describe())}, with every message and record? This cannot be undone")
        click.confirm(question, abort=True, err=True)
    erased = run(erase())
    whom = f"the customer {customer} and " if customer else ""
    say(
        to_json({"customer": customer, "sessions": erased})
        if as_json
        else f"Erased {whom}{counted(len(erased), 'session')}."
    )


async def _sessions(server: p.Server, customer_id: str) -> int:
    count, after = 0, None
    while page := await server.list_sessions(customer_id=customer_id, after=after):
        count, after = count + len(page), page[-1].id
    return count
