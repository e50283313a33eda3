"""Where a turn falls short of what was expected of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from saywell.plugin import plain, suggest
from saywell.records import Catalogue, Reader, TurnReport, compact_json
from saywell_plugins.projects.agent_file import PatternEntry
from saywell_plugins.projects.explaining.reasons import reason_for, rule_reason, was_inserted
from saywell_plugins.projects.output import listed
from saywell_plugins.projects.scenarios.scenario import Expect, Scenario


def unknown_names(scenario: Scenario, catalogue: Catalogue) -> Iterator[str]:
    """A misspelt name would pass every `not_` expectation."""
    tools = {tool.name for rule in catalogue.rules.values() for tool in rule.tools}
    for turn in scenario.turns:
        e = turn.expect
        responses = [*wanted(e), *e.not_writer, *e.not_reviewer, *e.inserted, *e.not_inserted]
        rules = [*e.rules, *e.not_rules, *e.rules_shown, *turn.suppose.rules]
        used = [*(call.name for call in e.tools), *e.not_tools, *turn.mocks, *scenario.mocks]
        yield from _unknown(responses, catalogue.responses, "approved response")
        yield from _unknown(rules, catalogue.rules, "rule")
        yield from _unknown(used, tools, "tool")


def wanted(expect: Expect) -> list[str]:
    """The responses that must be on a shortlist."""
    return [*filter(None, [expect.first]), *expect.writer, *expect.reviewer]


def shortfalls(expect: Expect, report: TurnReport) -> Iterator[str]:
    if report.outcome and report.outcome != (outcome := expect.outcome or "delivered"):
        yield f"The outcome was {report.outcome}, not {outcome}. {report.error or ''}".strip()
        return
    yield from _of_shortlist(report, "writer", expect.writer, expect.not_writer)
    yield from _of_shortlist(report, "reviewer", expect.reviewer, expect.not_reviewer)
    if expect.first and report.fate(expect.first).rank != 1:
        shortlist = report.shortlist()
        leader = shortlist.shown[0].id if shortlist and shortlist.shown else "nothing"
        reason = reason_for(report.fate(expect.first), report)
        fix = reason.fix or f"Add a signal like the message to it, or look at the signals of {leader}."
        yield f"First came {leader}, not {expect.first}: {reason.why} {fix}"
    yield from _of_rules(expect, report)
    yield from _of_tools(expect, report)
    yield from _of_reply(expect, report)


def has_arguments(actual: Any, expected: Mapping[str, Any]) -> bool:
    given = plain(actual)
    return all(isinstance(given, dict) and _same(given.get(name), value) for name, value in expected.items())


def _unknown(names: Iterable[str], known: Iterable[str], noun: str) -> Iterator[str]:
    return (f"There is no {noun} {name!r}; {suggest(name, known)}" for name in names if name not in known)


def _of_shortlist(
    report: TurnReport, reader: Reader, must: Iterable[str], not_: Iterable[str]
) -> Iterator[str]:
    seen = {shown.id for s in report.shortlists if s.reader == reader for shown in s.shown}
    for id in (id for id in must if id not in seen):
        yield f"The {reader} was not shown {id}: {reason_for(report.fate(id, reader), report)}"
    yield from (f"The {reader} was shown {id}." for id in not_ if id in seen)


def _of_rules(expect: Expect, report: TurnReport) -> Iterator[str]:
    fates = {fate.id: fate for fate in report.rule_fates()}
    for id in (id for id in expect.rules_shown if not fates[id].shown):
        yield f"The writer was not shown the rule {id}: it was {rule_reason(fates[id], report)}."
    for id in (*expect.rules, *expect.not_rules):
        if fates[id].reason == "not_judged":
            yield (
                f"The rule {id} was not judged, as no verdict could be had or would change anything; "
                "expect it in `rules_shown`, or test the reply."
            )
        elif fates[id].matched != (id in expect.rules):
            yield f"The rule {id} was {rule_reason(fates[id], report)}."


def _of_tools(expect: Expect, report: TurnReport) -> Iterator[str]:
    runs = [run for run in report.tools if run.status != "refused"]
    made = listed([f"{run.name}({compact_json(run.arguments)})" for run in runs]) or "none"
    for call in expect.tools:
        if not any(run.name == call.name and has_arguments(run.arguments, call.arguments) for run in runs):
            arguments = f" with {compact_json(call.arguments)}" if call.arguments else ""
            yield f"{call.name} was not called{arguments}. Calls: {made}."
    yield from (f"{name} was called." for name in expect.not_tools if any(run.name == name for run in runs))


def _of_reply(expect: Expect, report: TurnReport) -> Iterator[str]:
    for id in (id for id in expect.inserted if not was_inserted(id, report)):
        yield f"{id} was not inserted: {reason_for(report.fate(id), report)}"
    yield from (f"{id} was inserted." for id in expect.not_inserted if was_inserted(id, report))
    for text in expect.says:
        if not _found(text, report.text):
            yield f"The reply lacks {getattr(text, 'pattern', text)!r}."
    for text in expect.never_says:
        if _found(text, report.text):
            yield f"The reply holds {getattr(text, 'pattern', text)!r}."


def _found(text: str | PatternEntry, reply: str) -> bool:
    return _folded(text) in _folded(reply) if isinstance(text, str) else bool(re.search(text.pattern, reply))


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _same(actual: Any, expected: Any) -> bool:
    """A number in YAML stands for the same number in a text too, as order numbers and amounts come."""
    if type(expected) in (int, float) and isinstance(actual, str):
        with suppress(InvalidOperation):
            return Decimal(actual) == Decimal(str(expected))
    return bool(actual == expected)
