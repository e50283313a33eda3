"""A stored session as a scenario. What its tools returned becomes the mocks."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import saywell as p
from saywell.plugin import dump_yaml, plain
from saywell.records import ToolFinished, TurnReport
from saywell_plugins.projects.explaining.records import every_record
from saywell_plugins.projects.terminal import tell


async def scenario_of(server: p.Server, session_id: str) -> str:
    session = await server.get_session(session_id)
    events = await session.events()
    answered = {event.turn_id for event in takewhile(lambda event: event.kind != "handoff", events)}
    calls = defaultdict(list)
    for event in events:
        if isinstance(event, ToolFinished):
            calls[event.turn_id].append(event)
    records = [record async for record in every_record(server, session_id=session_id)][::-1]
    turns = [r for r in records if r.turn_id in answered and r.question and r.outcome != "handed_off"]
    if not turns:
        raise p.InvalidInputError(
            f"The agent answered nothing in the session {session_id!r}; choose another."
        )
    if left_out := len(records) - len(turns):
        tell(f"Turns left out, as moderation stopped them or they came after a hand-off: {left_out}.")

    info = session.info
    customer = await server.get_customer(info.customer_id) if info.customer_id else p.Customer()
    selection = turns[0].shortlist()
    scenario = _given(
        name=info.title or f"Session {info.id}",
        customer_name=customer.name,
        locale=info.locale or customer.locale,
        today=selection.circumstances.today if selection else None,
        turns=[_turn(record, calls[record.turn_id]) for record in turns],
    )
    return dump_yaml([scenario])


def _turn(record: TurnReport, calls: Sequence[ToolFinished]) -> dict[str, Any]:
    by_tool = defaultdict(list)
    for call in calls:
        by_tool[call.name].append(call)
    expect = _given(
        rules=[rule.id for rule in record.rules if rule.matched],
        tools=list(by_tool),
        inserted=list(dict.fromkeys(insertion.id for insertion in record.inserted if insertion.id)),
        outcome=record.outcome,
    )
    mocks = {
        name: [_mock(call, call.arguments) for call in made] if made[1:] else _mock(made[0], {})
        for name, made in by_tool.items()
    }
    return _given(customer=record.question, agent=record.text, mocks=mocks, expect=expect)


def _mock(call: ToolFinished, when: object) -> dict[str, Any]:
    mock = _given(
        when=when,
        fields=call.fields,
        canned_responses=call.canned_responses,
        disclosures=call.disclosures,
        failed=call.status != "succeeded",
        hand_off=call.hand_off,
    )
    return dict(plain({"data": call.data, **mock}))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
