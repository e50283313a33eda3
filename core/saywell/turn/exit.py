"""The one way out. All that an agent says is edited, then inspected, then stored unchanged."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from saywell.contracts import ExitCheck
from saywell.errors import PluginError
from saywell.records import (
    AgentProfile,
    Event,
    Example,
    Fragment,
    Message,
    Outgoing,
    Passage,
    Violation,
    joined,
)
from saywell.turn.journal import Journal
from saywell.turn.prepare import Owed
from saywell.turn.tasks import describe
from saywell.workshop import Made

logger = logging.getLogger("saywell")

GUARANTEES = ("exact_wording", "approved_only", "disclosures", "leftovers", "forbidden")
"""The checks that keep Saywell's promises. They come after all others, in this order."""


@frozen
class Checked:
    """Text that has been through the checks. Only the exit makes one, and it sends nothing else."""

    passages: tuple[Passage, ...] = ()
    violations: tuple[Violation, ...] = ()

    @property
    def text(self) -> str:
        return joined(self.passages)

    @property
    def insertions(self) -> list[Example]:
        return [passage.inserted for passage in self.passages if passage.inserted]


class Exit:
    def __init__(
        self,
        journal: Journal,
        turn_id: str,
        agent: AgentProfile,
        checks: Sequence[Made[ExitCheck]],
        internal_tags: frozenset[str],
    ) -> None:
        self._journal = journal
        self._turn_id = turn_id
        self._agent = agent
        self._checks = sorted(checks, key=lambda c: GUARANTEES.index(c.name) if c.name in GUARANTEES else -1)
        self._tags = internal_tags
        self.inserted: list[Example] = []

    @property
    def sent(self) -> str:
        """All that the customer has of this turn's reply, up to where the next text will go."""
        return "\n\n".join([*self._journal.messages, self._journal.open_text])

    async def check(self, text: str, offered: Mapping[str, Example], owed: Owed, *, is_last: bool) -> Checked:
        outgoing = self._outgoing(text, self.sent, offered, owed, is_last)
        return await _run(self._checks, outgoing, continues=bool(self._journal.open_text))

    async def check_fallback(self, text: str, owed: Owed) -> Checked:
        """A turn that gives up must still speak, so this falls back to less until the checks are content."""
        guarantees = [check for check in self._checks if check.name in GUARANTEES]
        sendable = [
            d for d in owed.disclosures if not await forbidden_in(d.example.text, self._agent, guarantees)
        ]
        fallback = self._agent.fallback
        sent = f"{self.sent}\n\n" if self._journal.open_text else self.sent
        for checks, words in ((self._checks, text), (guarantees, text), (guarantees, fallback)):
            # Offered as an exact response, so that no editor can change it.
            offered = {"fallback": Example(text=words, handle="fallback")}
            try:
                checked = await _run(
                    checks,
                    self._outgoing(
                        "[[say:fallback]]", sent, offered, evolve(owed, disclosures=tuple(sendable)), True
                    ),
                )
            except PluginError as error:
                logger.error("%s", error)
                continue
            if not checked.violations and words in checked.text:
                return checked
        missing = [d.example for d in sendable if d.example.text not in sent + fallback]
        rest = (
            passage for example in missing for passage in (Passage("\n\n"), Passage(example.text, example))
        )
        return Checked((Passage(fallback, Example(text=fallback)), *rest))

    async def release(self, checked: Checked) -> None:
        """Send part of a message."""
        assert not checked.violations
        if checked.text.strip():
            await self._journal.write(Fragment(text=checked.text, turn_id=self._turn_id))
            self.inserted += checked.insertions

    async def send(self, checked: Checked) -> None:
        """Complete a message that is not the turn's last."""
        if events := self.messages(checked):
            await self._journal.write(*events)
            self.inserted += checked.insertions

    def messages(self, checked: Checked, *, apart: bool = False) -> list[Event]:
        """The events that complete the open message with `checked`, or else put it in one of its own."""
        assert not checked.violations
        texts = [self._journal.open_text, checked.text]
        return [
            Message(source="agent", text=text, turn_id=self._turn_id)
            for text in (texts if apart else ["".join(texts)])
            if text.strip()
        ]

    def _outgoing(
        self, text: str, sent: str, offered: Mapping[str, Example], owed: Owed, is_last: bool
    ) -> Outgoing:
        return Outgoing(
            agent=self._agent,
            passages=(Passage(text),),
            sent=sent,
            is_last=is_last,
            offered=offered,
            disclosures=owed.disclosures,
            spent=owed.spent,
            internal_tags=self._tags,
        )


async def forbidden_in(text: str, agent: AgentProfile, checks: Sequence[Made[ExitCheck]]) -> list[str]:
    alone = Outgoing(agent=agent, passages=(Passage(text, Example(text=text)),))
    checked = await _run([check for check in checks if check.name == "forbidden"], alone)
    return [violation.quote for violation in checked.violations]


async def _run(checks: Sequence[Made[ExitCheck]], outgoing: Outgoing, *, continues: bool = False) -> Checked:
    for check in checks:
        if (passages := await _ask(check, "edit", outgoing, Passage)) != outgoing.passages:
            outgoing = evolve(outgoing, passages=passages)
    outgoing = evolve(outgoing, passages=_trimmed(outgoing.passages, keep_start=continues))
    violations = [
        violation for check in checks for violation in await _ask(check, "inspect", outgoing, Violation)
    ]
    return Checked(outgoing.passages, tuple(violations))


async def _ask(check: Made[ExitCheck], method: str, outgoing: Outgoing, expected: type) -> tuple[Any, ...]:
    try:
        answer = tuple(await getattr(check.value, method)(outgoing))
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
