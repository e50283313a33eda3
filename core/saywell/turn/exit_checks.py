"""Running the exit checks: all edit, then all inspect."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from saywell.contracts import ExitCheck
from saywell.errors import PluginError
from saywell.records import AgentProfile, Example, Outgoing, Passage, Violation, joined
from saywell.tasks import bounded_unless_built_in, describe
from saywell.workshop import Made

GUARANTEES = ("exact_wording", "approved_only", "disclosures", "leftovers", "forbidden")
"""The checks that keep Saywell's promises. They come after all others, in this order."""

Checks = Sequence[Made[ExitCheck]]


@frozen
class Checked:
    """Text that has been through the checks. The exit sends nothing else."""

    passages: tuple[Passage, ...] = ()
    violations: tuple[Violation, ...] = ()

    @property
    def text(self) -> str:
        return joined(self.passages)

    @property
    def insertions(self) -> list[Example]:
        return [passage.inserted for passage in self.passages if passage.inserted]


def in_order(checks: Checks) -> Checks:
    return sorted(checks, key=lambda check: GUARANTEES.index(check.name) if check.name in GUARANTEES else -1)


async def forbidden_in(text: str, agent: AgentProfile, checks: Checks) -> list[str]:
    alone = Outgoing(agent=agent, passages=(Passage(text, Example(text=text)),))
    checked = await run_checks([check for check in checks if check.name == "forbidden"], alone)
    return [violation.quote for violation in checked.violations]


async def run_checks(checks: Checks, outgoing: Outgoing, *, continues: bool = False) -> Checked:
    for check in checks:
        if (passages := await _ask(check, "edit", outgoing, Passage)) != outgoing.passages:
            outgoing = evolve(outgoing, passages=passages)
    if (passages := _trimmed(outgoing.passages, keep_start=continues)) != outgoing.passages:
        outgoing = evolve(outgoing, passages=passages)
    violations = [
        violation for check in checks for violation in await _ask(check, "inspect", outgoing, Violation)
    ]
    return Checked(outgoing.passages, tuple(violations))


async def _ask(check: Made[ExitCheck], method: str, outgoing: Outgoing, expected: type) -> tuple[Any, ...]:
    try:
        answer = tuple(await bounded_unless_built_in(check, getattr(check.value, method)(outgoing)))
    except Exception as error:
        raise PluginError(f"The {check.source} raised {describe(error)}.") from error
    if not all(isinstance(item, expected) for item in answer):
        raise PluginError(f"`{method}` of the {check.source} must return {expected.__name__} objects.")
    return answer


def _trimmed(passages: Sequence[Passage], *, keep_start: bool) -> tuple[Passage, ...]:
    """Without white space at the ends. Inserted text is never touched."""
    kept = list(passages)
    while kept and not kept[-1].inserted and not kept[-1].text.strip():
        kept.pop()
    while kept and not keep_start and not kept[0].inserted and not kept[0].text.strip():
        kept.pop(0)
    if kept and not kept[-1].inserted:
        kept[-1] = Passage(kept[-1].text.rstrip())
    if kept and not kept[0].inserted and not keep_start:
        kept[0] = Passage(kept[0].text.lstrip())
    return tuple(kept)
