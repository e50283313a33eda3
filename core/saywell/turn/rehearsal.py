"""A turn's preparation on its own, outside any session: for `shortlist`, `preview` and `review`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from itertools import takewhile
from typing import Any

from attrs import evolve, frozen

from saywell.arguments import listed
from saywell.conversion import plain
from saywell.errors import InvalidInputError
from saywell.records import Customer, History, Message, ToolFinished, TurnReport, now
from saywell.turn.desk import Desk
from saywell.turn.matching import Matching
from saywell.turn.prepare import Prepared, Preparer
from saywell.turn.runtime import Runtime, variable_values


@frozen
class Rehearsal:
    prepared: Prepared
    desk: Desk
    _matching: Matching

    def report(self) -> TurnReport:
        report, brief = self.desk.report, self.prepared.brief
        report.question, report.effort = brief.context.text, brief.effort
        report.rules, report.fields = self._matching.fates(), self.prepared.field_values
        return report


async def rehearse(
    runtime: Runtime,
    history: History,
    *,
    customer: Customer | None = None,
    locale: str | None = None,
    today: date | None = None,
    matched: Iterable[str] = (),
    fields: Mapping[str, Any] | None = None,
    limit: int | None = None,
) -> Rehearsal:
    """The writer's brief after `history`, with no generation call: `matched` stands in for the verdict."""
    services, edition, customer = runtime.services, await runtime.edition(), customer or Customer()
    desk = runtime.desk(edition)
    stored = await services.store.get_variables(customer.id, runtime.profile.id) if customer.id else {}
    last_turn = _last_turn(history)
    results = [event for event in last_turn if isinstance(event, ToolFinished)]
    context = evolve(
        runtime.context(edition, customer, locale=locale, today=today),
        variables=await variable_values(edition.catalogue, customer, stored),
        history=history,
        text="\n".join(e.text for e in last_turn if isinstance(e, Message) and e.source == "customer"),
        tool_results=(*results, ToolFinished(name="given", fields=fields)) if fields else tuple(results),
    )
    matching = Matching(edition, services.matcher, runtime.profile, has_model=runtime.has_model)
    # With no verdict to bring them in, the rules that are always judged are simply put in view.
    inquiry = await matching.inquire(
        context, edition.rulebook.always_judged, after_tools=False, predict=False
    )
    ruling = matching.adopt(inquiry, frozenset(matched))
    prepared = await Preparer(edition, services, desk).prepare(context, ruling, limit=limit)
    desk.report.shortlists.append(prepared.selection.shortlist)
    return Rehearsal(prepared, desk.at(ruling.effort), matching)


def read_history(history: Sequence[Mapping[str, Any]]) -> History:
    moment, entries = now(), listed(history, "history")
    return tuple(_read_entry(entry, offset, moment) for offset, entry in enumerate(entries))


def _last_turn(history: History) -> History:
    """From the customer's latest run of messages on."""
    from_customer = [isinstance(event, Message) and event.source == "customer" for event in reversed(history)]
    since = len(list(takewhile(lambda found: not found, from_customer)))
    return history[len(history) - since - len(list(takewhile(bool, from_customer[since:]))) :]


def _read_entry(entry: Mapping[str, Any], offset: int, moment: datetime) -> Message | ToolFinished:
    match entry:
        case {"role": "customer" | "agent" | "staff" as role, "text": str(text)}:
            return Message(source=role, text=text, offset=offset, created_at=moment)
        case {"role": "tool", "result": result}:
            name, arguments = entry.get("name") or "tool", plain(entry.get("arguments") or {})
            return ToolFinished(
                name=name, arguments=arguments, data=plain(result), offset=offset, created_at=moment
            )
    raise InvalidInputError(
        f"history[{offset}] must be {{'role': 'customer' or 'agent', 'text': ...}} "
        "or {'role': 'tool', 'name': ..., 'arguments': ..., 'result': ...}."
    )
