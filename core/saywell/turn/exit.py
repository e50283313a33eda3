"""The one way out. All that an agent says is edited, then inspected, then stored unchanged."""

import logging
from collections.abc import Mapping

from saywell.errors import PluginError
from saywell.records import (
    AgentProfile,
    Event,
    Example,
    Fragment,
    Message,
    Outgoing,
    Passage,
)
from saywell.turn.exit_checks import GUARANTEES, Checked, Checks, run_checks
from saywell.turn.journal import Journal
from saywell.turn.owed import Owed

logger = logging.getLogger("saywell")


class Exit:
    def __init__(
        self,
        journal: Journal,
        turn_id: str,
        agent: AgentProfile,
        checks: Checks,
        internal_tags: frozenset[str],
    ) -> None:
        self._journal = journal
        self._turn_id = turn_id
        self._agent = agent
        self._checks = checks
        self._tags = internal_tags
        self.inserted: list[Example] = []

    @property
    def sent(self) -> str:
        """All that the customer has of this turn's reply, up to where the next text will go."""
        return "\n\n".join([*self._journal.messages, self._journal.open_text])

    async def check(self, text: str, offered: Mapping[str, Example], owed: Owed, *, is_last: bool) -> Checked:
        outgoing = self._outgoing(text, self.sent, offered, owed, is_last)
        return await run_checks(self._checks, outgoing, continues=bool(self._journal.open_text))

    async def check_fallback(self, text: str, owed: Owed) -> Checked:
        """A turn that gives up must still speak, so this falls back to less until the checks are content."""
        guarantees = [check for check in self._checks if check.name in GUARANTEES]
        fallback = self._agent.fallback
        sent = f"{self.sent}\n\n" if self._journal.open_text else self.sent
        for checks, words in ((self._checks, text), (guarantees, text), (guarantees, fallback)):
            # Offered as an exact response, so that no editor can change it.
            offered = {"fallback": Example(text=words, handle="fallback")}
            outgoing = self._outgoing("[[say:fallback]]", sent, offered, owed, True)
            try:
                checked = await run_checks(checks, outgoing)
            except PluginError as error:
                logger.error("%s", error)
                continue
            if not checked.violations and words in checked.text:
                return checked
        passages = [Passage(fallback, Example(text=fallback))]
        for example in (d.example for d in owed.disclosures if d.example.text not in sent + fallback):
            passages += [Passage("\n\n"), Passage(example.text, example)]
        return Checked(tuple(passages))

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
            internal_tags=self._tags,
        )
