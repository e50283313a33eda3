"""What lay behind a reply, in a few labelled lines."""

from collections.abc import Iterator

from saywell.records import Draft, Shown, TurnReport, compact_json
from saywell_plugins.projects.output import excerpt


def aside(report: TurnReport) -> list[tuple[str, str]]:
    groups = {
        "in view": _examples(report),
        "inserted": (insertion.id or excerpt(insertion.text) for insertion in report.inserted),
        "rules": (f"{rule.id} matched" for rule in report.rules if rule.matched),
        "tools": (f"{run.name}({compact_json(run.arguments)}) {run.status}" for run in report.tools),
        "review": [line for draft in report.drafts for line in _review(draft)] or ["none"],
        "turn": [f"{report.outcome} in {report.duration:.2f} s, id {report.turn_id}"],
    }
    return [("" if n else label, line) for label, lines in groups.items() for n, line in enumerate(lines)]


def _examples(report: TurnReport) -> list[str]:
    shortlist = report.shortlist("writer")
    return [_example(shown) for shown in shortlist.shown] if shortlist and shortlist.shown else ["nothing"]


def _example(shown: Shown) -> str:
    score = "" if shown.score is None else f"{shown.score:5.2f} "
    return score + excerpt(f"{shown.id}: {shown.text}" if shown.id else shown.text)


def _review(draft: Draft) -> Iterator[str]:
    if draft.violations:
        yield f"sent back: {excerpt(draft.text) or ', '.join(call.name for call in draft.tool_calls)}"
        for violation in draft.violations:
            quote = f' "{excerpt(violation.quote)}"' if violation.quote else ""
            yield f"  {violation.kind}, {violation.rule}{quote}"
        if draft.corrected_reasoning:
            yield f"  {' '.join(draft.corrected_reasoning.split())}"
    elif draft.reviewers:
        yield f"passed by {', '.join(draft.reviewers)}"
