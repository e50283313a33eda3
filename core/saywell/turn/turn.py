"""message stored -> prepare -> write <-> tools -> check -> deliver -> ready"""

from secrets import token_hex

from attrs import evolve

from saywell.container import Responder
from saywell.errors import ConflictError
from saywell.records import Flagged, Reply, Route, TurnContext
from saywell.tasks import is_failure
from saywell.turn.check import Attempt, Checker
from saywell.turn.desk import Desk
from saywell.turn.edition import Edition
from saywell.turn.ending import Ending, GaveUp
from saywell.turn.exit import Exit
from saywell.turn.journal import Journal
from saywell.turn.matching import Matching
from saywell.turn.prepare import Prepared, Preparer
from saywell.turn.review import NO_VERDICT
from saywell.turn.runtime import Runtime, variable_values
from saywell.turn.start import Starter
from saywell.turn.tool_runs import ToolRunner
from saywell.turn.write import Drafting, Script


class Turn:
    """If the customer writes again, `run` is cut short and called anew, and goes on from the journal."""

    def __init__(self, runtime: Runtime, edition: Edition, journal: Journal) -> None:
        profile, services, info = runtime.profile, runtime.services, journal.state.info
        begun_as = next((event.turn_id for event in journal.turn_events if event.turn_id), None)
        turn_id = begun_as or token_hex(12)
        self.runtime = runtime
        self.edition = edition
        self.journal = journal
        self.desk = runtime.desk(edition, turn_id, info.id)
        self.report = self.desk.report
        self.prepared: Prepared | None = None
        self._base = runtime.context(edition, journal.state.customer, session_id=info.id, locale=info.locale)
        matching = Matching(edition, services.matcher, profile, has_model=runtime.has_model)
        preparer = Preparer(edition, services, self.desk)
        self._starter = Starter(runtime, self.desk, journal, matching, preparer)
        self._tools = ToolRunner(journal, self.desk)
        self._exit = Exit(journal, turn_id, profile, services.exit_checks, services.prompts.tags)
        self._ending = Ending(runtime, self.desk, journal, matching, preparer, self._exit)

    async def run(self, *, streamed: bool) -> Reply:
        await self.edition.archived()
        await self._tools.settle_unfinished()
        if self.journal.state.info.mode == "staff" or not self.journal.unanswered:
            return await self._ending.stand_down()
        try:
            await self._load_variables()
            await self._moderate_messages()
            return await self._answer(streamed)
        except ConflictError:
            raise
        except BaseException as error:
            if not is_failure(error):
                raise
            await self._tools.settle_unfinished()
            return await self._ending.give_up(error, self.context)

    async def _answer(self, streamed: bool) -> Reply:
        script: Script | None = None
        for steps_left in range(self.runtime.services.container[Responder].max_tool_steps, -1, -1):
            prepared, drafting = await self._starter.start(self.context, script, streamed=streamed)
            self._note(prepared)
            desk = self.desk.at(prepared.ruling.effort)
            attempt, script = await self._write_until_passed(desk, prepared, drafting, streamed)
            if not attempt.plan.calls:
                return await self._ending.deliver(attempt.checked, prepared.owed)
            if steps_left:
                await self._exit.send(attempt.checked)
                feedback = await self._tools.run(attempt.plan, self.context)
                script = script.with_tool_results(desk, attempt.completion, feedback)
                await self._load_variables()
        raise GaveUp("The writer kept calling tools; raise Responder.max_tool_steps if it needs more.")

    async def _write_until_passed(
        self, desk: Desk, prepared: Prepared, drafting: Drafting, streamed: bool
    ) -> tuple[Attempt, Script]:
        checker = Checker(self.runtime, desk, self.journal, self._exit, prepared)
        while True:
            try:
                attempt = await checker.check(drafting)
            finally:
                drafting.close()
            if attempt.verdict.passed:
                return attempt, drafting.script
            if self.report.retries >= desk.effort.retries:
                raise GaveUp(f"{_why(attempt)}, and the turn's retries ({desk.effort.retries}) are spent.")
            self.report.retries += 1
            script = drafting.script.corrected(desk, attempt.verdict, self.journal.open_text)
            drafting = Drafting(desk, script, prepared, streamed=streamed)

    @property
    def context(self) -> TurnContext:
        """The conversation as it stands now."""
        journal = self.journal
        return evolve(
            self._base,
            summary=journal.state.summary.text if journal.state.summary else None,
            history=journal.history,
            text=journal.question,
            flagged=any(isinstance(event, Flagged) for event in journal.unanswered),
            tool_results=journal.tool_results,
        )

    async def _load_variables(self) -> None:
        if self.edition.catalogue.variables:
            state = self.journal.state
            values = await variable_values(self.edition.catalogue, state.customer, state.variables)
            self._base = evolve(self._base, variables=values)

    async def _moderate_messages(self) -> None:
        """Before anything else, so that no model, matcher or tool is given what is flagged."""
        for message in self.journal.unmoderated if self.desk.moderates(Route.MODERATE_CUSTOMER) else ():
            if categories := await self.desk.moderate(Route.MODERATE_CUSTOMER, message.text):
                flag = Flagged(
                    message_offset=message.offset, categories=categories, turn_id=self.report.turn_id
                )
                await self.journal.write(flag)
                self.journal.check()

    def _note(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self.report.shortlists.append(prepared.selection.shortlist)
        self.report.fields = prepared.field_values
        if not prepared.selection.shortlist.ranked and (lost := prepared.selection.left_out):
            warning = (
                f"At {prepared.ruling.effort.name} effort responses are not ranked, so the writer of "
                f"{self.runtime.profile.id!r} lost {lost} of them; use MEDIUM, or attach them to policies."
            )
            self.desk.warn(warning)
            self.runtime.warn_once(f"unranked {self.edition.version}", warning)


def _why(attempt: Attempt) -> str:
    if NO_VERDICT in attempt.verdict.violations:
        return "The reviewing model gave no usable verdict (it may be too small, or cut off)"
    return "The last draft was rejected"
