"""The two things that can be explained: a past turn, and a message that no customer has sent."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from attrs import evolve

from saywell.records import TurnReport
from saywell_plugins.projects.explaining.explanation import Explanation, explain
from saywell_plugins.projects.opening import Understudy, open_records, open_rehearsal, without_model
from saywell_plugins.projects.project import Project
from saywell_plugins.projects.terminal import tell

NEAR = 5


async def explain_turn(
    path: Path, overrides: Mapping[str, Any], turn_id: str, asked: Sequence[str]
) -> Explanation:
    async with open_records(path, overrides) as server:
        return explain(await server.get_report(turn_id), asked)


async def explain_message(
    path: Path,
    text: str,
    asked: Sequence[str],
    *,
    earlier: Sequence[str],
    today: datetime | None,
    no_model: bool,
    locale: str | None,
    **suppose: Any,
) -> Explanation:
    history = _alternating(earlier)
    async with open_rehearsal(path, without_model(path) if no_model else {}) as project:
        agent = project.agent
        if project.has_model or history or today or any(suppose.values()):
            day = today.date() if today else None
            report = await agent.preview(text, history=history, today=day, locale=locale, **suppose)
        else:
            # With no model a whole turn costs nothing, and shows what is answered.
            report = (await (await agent.create_session(locale=locale)).send(text)).report
        if project.has_model and agent.catalogue.governing_rules and not suppose["matched"]:
            tell("No model judges the rules here and no tool runs: stand in with --match and --field.")
        near = () if asked else await _nearest(project, report, history)
        return evolve(explain(report, asked, near), turn_id=None)


def _alternating(earlier: Sequence[str]) -> list[dict[str, str]]:
    """A history in which the agent had the last word."""
    return [
        {"role": "agent" if (len(earlier) - number) % 2 else "customer", "text": text}
        for number, text in enumerate(earlier)
    ]


async def _nearest(project: Project, report: TurnReport, history: Sequence[Mapping[str, Any]]) -> list[str]:
    """The responses nearest to the message, eligible or not: those whose absence would puzzle an author."""
    shortlist = report.shortlist()
    if (
        not shortlist
        or not shortlist.ranked
        or all(f.rank or f.status == "outranked" for f in report.fates())
    ):
        return []
    # Under the agent's own id, so that its kept vectors serve. Only the server in this process is affected.
    options: dict[str, Any] = {"id": project.agent.id, "models": {"*": Understudy()}}
    async with project.server.replacing_agent("Twin", "", **options) as twin:
        for response in report.catalogue.responses.values():
            await twin.create_canned_response(response.template, id=response.id, signals=response.signals)
    found = await twin.shortlist(report.question, history=history, limit=NEAR)
    return [example.id for example in found if example.id]
