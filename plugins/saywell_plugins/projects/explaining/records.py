"""Stored records, for someone who must say what a customer was told and why."""

from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Any

from attrs import frozen

import saywell as p
from saywell.plugin import plain
from saywell.records import Draft, Insertion, ModelCall, Shown, ToolRun, TurnReport, compact_json
from saywell_plugins.projects.explaining.reasons import rule_reasons
from saywell_plugins.projects.output import counted, excerpt, labelled, moment

PAGE = 100


@frozen(kw_only=True)
class Use:
    """One reply's use of a response."""

    turn_id: str
    session_id: str
    started_at: datetime
    version: str
    inserted: bool
    """Code put its text in the reply. Otherwise a model only saw it as an example."""
    shown_to: tuple[str, ...]
    reply: str

    def __str__(self) -> str:
        how = "inserted" if self.inserted else f"only shown to the {' and '.join(self.shown_to)}"
        ids = f"turn {self.turn_id}  session {self.session_id}  version {self.version}"
        return f"{moment(self.started_at)}  {ids}  {how}"


async def every_record(server: p.Server, **which: Any) -> AsyncIterator[TurnReport]:
    """Newest first."""
    after = None
    while page := await server.find_records(**which, after=after, limit=PAGE):
        for record in page:
            yield record
        after = page[-1].turn_id


def use_of(response_id: str, record: TurnReport) -> Use:
    inserted = [insertion for insertion in record.inserted if insertion.id == response_id]
    shown = {s.reader: shown for s in record.shortlists for shown in s.shown if shown.id == response_id}
    uses: list[Insertion | Shown] = [*inserted, *shown.values()]
    return Use(
        turn_id=record.turn_id,
        session_id=record.session_id,
        started_at=record.started_at,
        version=uses[0].version or "",
        inserted=bool(inserted),
        shown_to=tuple(shown),
        reply=record.text,
    )


def as_data(record: TurnReport) -> dict[str, Any]:
    return {**plain(record), "usage": plain(record.usage), "cost": record.cost}


def in_one_line(record: TurnReport) -> str:
    ids = f"turn {record.turn_id}  session {record.session_id}"
    return f"{moment(record.started_at)}  {ids}  {record.outcome}  {excerpt(record.question, 40)}"


def in_full(record: TurnReport) -> Iterator[str]:
    outcome = f"{record.outcome} at {record.effort.name} effort, in {record.duration:.2f} s"
    groups = {
        "Turn": [f"{record.turn_id}, {moment(record.started_at)}"],
        "Session": [f"{record.session_id}, agent {record.agent_id}, catalogue {record.catalogue_version}"],
        "Customer": [record.question],
        "Reply": [record.text],
        "Outcome": [f"{outcome}: {record.error}" if record.error else outcome],
        "Inserted": map(_insertion, record.inserted),
        "To writer": _shown(record, "writer"),
        "To reviewer": _shown(record, "reviewer"),
        "Rules": (f"{id}: {reason}" for id, reason in rule_reasons(record).items()),
        "Fields": (f"{f.name} = {compact_json(f.value)}, from {f.source}" for f in record.fields),
        "Tools": map(_tool, record.tools),
        "Drafts": (line for number, draft in enumerate(record.drafts, 1) for line in _draft(number, draft)),
        "Models": map(_call, record.calls),
        "Prompts": (
            f"{o.section} {'vetoed' if o.template is None else 'replaced'} by {o.builder}"
            for o in record.overrides
        ),
        "Warnings": record.warnings,
    }
    for label, lines in groups.items():
        yield from labelled(label, lines)


def _insertion(insertion: Insertion) -> str:
    approver = f", approved by {insertion.approved_by}" if insertion.approved_by else ""
    source = f"{insertion.id}, version {insertion.version}" if insertion.id else "a text with no id"
    return f"{source}{approver}: {insertion.text}"


def _shown(record: TurnReport, reader: str) -> list[str]:
    """In any step of the turn."""
    shown = (shown for s in record.shortlists if s.reader == reader for shown in s.shown)
    lines = (f"{s.id}, version {s.version}" if s.id else f"supplied: {s.text}" for s in shown)
    return list(dict.fromkeys(lines))


def _tool(run: ToolRun) -> str:
    result = run.error or ("" if run.data is None else excerpt(compact_json(run.data), 200))
    return f"{run.name}({compact_json(run.arguments)}) {run.status}{': ' if result else ''}{result}"


def _draft(number: int, draft: Draft) -> Iterator[str]:
    text = " ".join([draft.text, *(f"[calls {call.name}]" for call in draft.tool_calls)]).strip()
    readers = f", read by {', '.join(draft.reviewers)}" if draft.reviewers else ""
    yield f"{number}. {'passed' if draft.passed else 'rejected'}{readers}: {text}"
    for label, faults in (("suspected", draft.findings), ("violation", draft.violations)):
        yield from (
            f"   {label} ({v.kind}): {v.rule}" + (f', "{v.quote}"' if v.quote else "") for v in faults
        )


def _call(call: ModelCall) -> str:
    tokens = counted(call.usage.input_tokens + call.usage.output_tokens, "token")
    model = f"{call.provider}:{call.model}" if call.model not in (None, call.provider) else call.provider
    return f"{call.route} on {model}, {call.status}, {call.error or tokens}"
