"""What an author wants to know of one selection."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import frozen

from saywell.records import Fate, Reader, Shortlist, TurnReport
from saywell_plugins.projects.explaining.reasons import reason_for, rule_reasons, was_inserted
from saywell_plugins.projects.output import excerpt, indented, listed

NEAR_MISSES = 3
_READERS: tuple[Reader, ...] = ("writer", "reviewer")


@frozen(kw_only=True)
class Explained:
    id: str
    reader: Reader
    status: str
    rank: int | None
    score: float | None
    because: tuple[str, ...]
    why: str
    fix: str | None
    text: str | None
    origin: str | None
    inserted: bool


@frozen(kw_only=True)
class Explanation:
    turn_id: str | None
    message: str
    reply: str | None
    effort: str
    rules: dict[str, str]
    """Those that were matched or judged, each with its fate."""
    responses: list[Explained]
    others: dict[str, list[str]]
    """The rest of the catalogue, by what kept each from the writer."""
    warnings: list[str]


def explain(report: TurnReport, asked: Sequence[str] = (), near: Sequence[str] = ()) -> Explanation:
    """Of the responses `asked` for, or else of those that matter. `near` are close to the message."""
    readers = _READERS if report.shortlist("reviewer") or (asked and report.turn_id) else _READERS[:1]
    ids = {reader: asked or _that_matter(report, report.shortlist(reader), near) for reader in readers}
    others: dict[str, list[str]] = defaultdict(list)
    detailed = set(ids["writer"])
    for fate in () if asked else report.fates():
        if fate.response_id not in detailed:
            others[fate.status].append(fate.response_id)
    return Explanation(
        turn_id=report.turn_id or None,
        message=report.question,
        reply=report.text or None,
        effort=report.effort.name,
        rules=rule_reasons(report),
        responses=[_explained(report.fate(id, reader), report) for reader in readers for id in ids[reader]],
        others=dict(others),
        warnings=report.warnings,
    )


def _that_matter(report: TurnReport, shortlist: Shortlist | None, near: Sequence[str]) -> list[str]:
    if shortlist is None:
        return []
    ids = [shown.id for shown in shortlist.shown]
    if shortlist.reader == "writer":
        rules = (report.catalogue.rules[fate.id] for fate in report.rules if fate.matched)
        ids += [id for id, _ in shortlist.runners_up[:NEAR_MISSES]]
        ids += [*(id for rule in rules for id in rule.canned_responses), *near]
        ids += [insertion.id for insertion in report.inserted]
    return [id for id in dict.fromkeys(ids) if id]


def _explained(fate: Fate, report: TurnReport) -> Explained:
    response, reason = report.catalogue.responses.get(fate.response_id), reason_for(fate, report)
    return Explained(
        id=fate.response_id,
        reader=fate.reader,
        status=fate.status,
        rank=fate.rank,
        score=fate.score,
        because=fate.because,
        why=reason.why,
        fix=reason.fix,
        text=response.template if response else None,
        origin=response.origin if response else None,
        inserted=was_inserted(fate.response_id, report),
    )


def in_words(explanation: Explanation, *, each_in_full: bool) -> Iterator[str]:
    yield f"Customer: {indented(explanation.message, 10)}"
    if explanation.reply:
        yield f"Reply:    {indented(explanation.reply, 10)}"
    yield from (f"Rule {id}: {fate}" for id, fate in explanation.rules.items())
    if each_in_full:
        for id in dict.fromkeys(item.id for item in explanation.responses):
            yield ""
            yield from _in_full([item for item in explanation.responses if item.id == id])
    else:
        for reader in _READERS:
            yield from _for_reader([item for item in explanation.responses if item.reader == reader])
    if explanation.others:
        yield "\nThe rest (ask about one with --response ID):"
        yield from (
            f"  {status.replace('_', ' ')}: {listed(ids)}" for status, ids in explanation.others.items()
        )
    yield from (f"\nWarning: {warning}" for warning in explanation.warnings)


def _for_reader(items: Sequence[Explained]) -> Iterator[str]:
    if shown := [item for item in items if item.status == "shown"]:
        yield f"\nShown to the {shown[0].reader}:"
    for item in shown:
        score = "" if item.score is None else f"{item.score:5.2f}  "
        line = excerpt(f"{item.id}: {item.text}", 84)
        yield f"  {item.rank:>2}  {score}{line}{'  [inserted]' if item.inserted else ''}"
    if shown and shown[0].fix and not any(item.inserted for item in shown):
        yield "\nThe nearest was not sent:"
        yield from (f"  {line}" for line in _in_full(shown[:1]))
    if left_out := [item for item in items if item.status != "shown"]:
        yield f"\nNot shown to the {left_out[0].reader}:"
    for item in left_out:
        yield from (f"  {line}" for line in _in_full([item]))


def _in_full(items: Sequence[Explained]) -> Iterator[str]:
    """One response, for one reader or both."""
    first = items[0]
    yield f"{first.id} ({first.origin})" if first.origin else first.id
    if first.text:
        yield f'  "{excerpt(first.text, 90)}"'
    if first.inserted:
        yield "  Code inserted it in the reply, word for word."
    for item in items if first.text else items[:1]:
        yield f"  {item.reader.capitalize()}: {item.why}" if first.text and items[1:] else f"  {item.why}"
        if item.fix and (item is first or item.fix != first.fix):
            yield f"  Fix: {item.fix}"
