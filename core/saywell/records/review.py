from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from saywell.records.responses import Example


@frozen
class Violation:
    kind: Literal["policy", "action", "fact", "context", "style"]
    rule: str
    """The id of the rule that was broken, or a few words that say what is wrong."""
    quote: str
    """The offending words of the draft; empty when the fault is something left out."""


@frozen
class Verdict:
    violations: tuple[Violation, ...]
    corrected_reasoning: str = ""

    @property
    def passed(self) -> bool:
        return not self.violations


PASS = Verdict(())


@frozen
class Passage:
    """A stretch of a reply: the model's own words, or approved text that code put there."""

    text: str
    inserted: Example | None = None


def joined(passages: Iterable[Passage]) -> str:
    return "".join(passage.text for passage in passages)


@frozen(kw_only=True)
class Disclosure:
    example: Example
    opens: bool = False
    """It goes before the reply rather than after."""
