"""What a check reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from attrs import frozen

from saywell.records import CannedResponse
from saywell_plugins.projects.output import counted

Severity = Literal["error", "warning"]
Code = Literal[
    "load",
    "unknown-field",
    "foreign-placeholder",
    "forbidden",
    "expired",
    "disclosure-gap",
    "untranslated",
    "unreachable",
    "unranked",
    "crowded-rule",
    "near-duplicate",
    "shared-signal",
    "stray-signal",
    "builder-fails",
    "builder-drops",
    "builder-varies",
]
SHOWN_OF_A_KIND = 20


@frozen
class Finding:
    severity: Severity
    """An error is sure to spoil a reply or keep wording from use. A warning may be what the author meant."""
    code: Code
    place: str
    subject: str
    """The id of the response or rule, or the name of the section."""
    problem: str
    fix: str

    def is_among(self, names: Sequence[str]) -> bool:
        return self.code in names or f"{self.code}:{self.subject}" in names


def about(response: CannedResponse, severity: Severity, code: Code, problem: str, fix: str) -> Finding:
    return Finding(severity, code, response.origin or "", response.id, f"{response.id} {problem}", fix)


def in_words(findings: Sequence[Finding], *, every: bool) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.code] += 1
        if every or seen[finding.code] <= SHOWN_OF_A_KIND:
            yield f"{finding.place}: {finding.severity} [{finding.code}]"
            yield f"  {finding.problem}"
            yield f"  Fix: {finding.fix}\n"
    for code, number in seen.items():
        if number > SHOWN_OF_A_KIND and not every:
            yield f"... and {number - SHOWN_OF_A_KIND:,} more of [{code}]; --all prints them."


def tally(findings: Sequence[Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    return f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
