"""The ways that a turn ends. Each stores the last message, the record and `ready` in one transaction."""

import logging

from attrs import frozen

from saywell.errors import SaywellError
from saywell.records import (
    Example,
    GivingUp,
    HandOff,
    Insertion,
    ModeChanged,
    Outcome,
    Reply,
    Status,
    TurnContext,
)
from saywell.tasks import bounded, describe, for_logs
from saywell.turn.desk import Desk
from saywell.turn.exit import Exit
from saywell.turn.exit_checks import Checked
from saywell.turn.journal import Journal, agent_messages
from saywell.turn.matching import Matching
from saywell.turn.owed import Owed
from saywell.turn.prepare import Preparer
from saywell.turn.runtime import Runtime

logger = logging.getLogger("saywell")


class GaveUp(SaywellError):
    """The turn has spent what it may."""


@frozen
class Ending:
    runtime: Runtime
    desk: Desk
    journal: Journal
    matching: Matching
    preparer: Preparer
    exit: Exit

    async def deliver(self, last: Checked, owed: Owed) -> Reply:
        if owed.faults:
            raise SaywellError(owed.faults[0])
        self.desk.report.error = None
        return await self._close("delivered", last, owed, hand_off=self._tool_asked_for_staff)

    async def stand_down(self) -> Reply:
        """Staff have the session, or have answered in it."""
        return await self._close("handed_off", Checked(), Owed(), hand_off=False)

    async def give_up(self, error: BaseException, context: TurnContext) -> Reply:
        report = self.desk.report
        outcome: Outcome = "gave_up" if isinstance(error, GaveUp) else "failed"
        summary = str(error) if isinstance(error, SaywellError) else for_logs(error)
        cause = error.__cause__ if isinstance(error, SaywellError) else error
        report.error = f"{summary} ({cause})" if cause and str(cause) else summary
        level = logging.WARNING if outcome == "gave_up" else logging.ERROR
        logger.log(level, "Turn %s %s: %s", report.turn_id, outcome.replace("_", " "), for_logs(error))
        self.journal.check()

        owed = await self.preparer.owed(context, self.matching.ruling, self.journal.state.said)
        giving_up = GivingUp(context=context, outcome=outcome, reason=report.error, report=report)
        answer = await self._ask_application(giving_up)
        text = (answer.text if isinstance(answer, HandOff) else answer) or ""
        last = await self.exit.check_fallback(text if text.strip() else self.runtime.profile.fallback, owed)
        hand_off = isinstance(answer, HandOff) or self._tool_asked_for_staff
        return await self._close(outcome, last, owed, hand_off=hand_off)

    @property
    def _tool_asked_for_staff(self) -> bool:
        return any(result.hand_off for result in self.journal.tool_results)

    async def _ask_application(self, giving_up: GivingUp) -> str | HandOff | None:
        if self.runtime.on_giving_up is None:
            return None
        try:
            # It may take the session over itself, which must not cancel it half way.
            with self.journal.uninterrupted():
                answer = await bounded(self.runtime.on_giving_up(giving_up))
        except Exception as error:
            logger.error("on_giving_up raised %s.", describe(error))
            return None
        return answer if isinstance(answer, str | HandOff) else None

    async def _close(self, outcome: Outcome, last: Checked, owed: Owed, *, hand_off: bool) -> Reply:
        journal, report = self.journal, self.desk.report
        events = self.exit.messages(last, apart=outcome != "delivered")
        messages = (*journal.messages, *agent_messages(events))
        if hand_off:
            events.append(ModeChanged(mode="staff", turn_id=report.turn_id))
        events.append(Status(outcome=outcome, turn_id=report.turn_id))

        report.outcome, report.text, report.question = outcome, "\n\n".join(messages), journal.question
        report.effort, report.rules = self.matching.ruling.effort, self.matching.fates()
        report.duration = self.desk.elapsed
        disclosed = (d.example for d in owed.disclosures if d.example.text in report.text)
        inserted = {(e.id, e.text): e for e in (*self.exit.inserted, *last.insertions, *disclosed)}.values()
        report.inserted = list(map(_insertion, inserted))

        opening = {report.catalogue.responses[id].family for id in report.catalogue.opening_disclosures}
        responses = (example.response for example in inserted if example.response)
        newly_said = [r.family for r in responses if r.once_per_session or r.family in opening]
        await journal.write(
            *events,
            record=report.record(),
            mode="staff" if hand_off else None,
            working_set=self.matching.working_set(journal.state.working_set, journal.tool_results),
            said=tuple(dict.fromkeys([*journal.state.said, *newly_said])),
            awaiting_reply=False,
            release=True,
        )
        return Reply(messages=messages, outcome=outcome, report=report)


def _insertion(example: Example) -> Insertion:
    if response := example.response:
        return Insertion(example.text, response.id, response.version, response.approved_by)
    return Insertion(example.text)
