"""Starting the writer on a step, beside the rule verdict where one is needed."""

import asyncio

from attrs import frozen

from saywell.records import TurnContext
from saywell.tasks import abandon
from saywell.turn.desk import Desk
from saywell.turn.journal import Journal
from saywell.turn.matching import Inquiry, Matching, Ruling
from saywell.turn.prepare import Prepared, Preparer
from saywell.turn.runtime import Runtime
from saywell.turn.write import Drafting, Script


@frozen
class Starter:
    runtime: Runtime
    desk: Desk
    journal: Journal
    matching: Matching
    preparer: Preparer

    async def start(
        self, context: TurnContext, script: Script | None, *, streamed: bool
    ) -> tuple[Prepared, Drafting]:
        working_set, predict = self.journal.state.working_set, self.desk.writer.config.early_start
        inquiry = await self.matching.inquire(
            context, working_set, after_tools=script is not None, predict=predict
        )
        if not inquiry.open:
            prepared = await self._prepare(context, self.matching.adopt(inquiry, frozenset()))
            return prepared, self._draft(prepared, script, streamed)

        case = self.matching.case(inquiry)
        verdict = asyncio.create_task(self.runtime.services.matcher.judge(case, self.desk))
        early = None
        try:
            guess = self.matching.rule_on(inquiry, inquiry.likely)
            if self._may_start_on(guess, inquiry):
                guessed = await self._prepare(context, guess)
                early = self._draft(guessed, script, streamed)
                early.start()
            ruling = self.matching.adopt(inquiry, frozenset(await verdict) & inquiry.open)
            prepared = guessed if early and ruling == guess else await self._prepare(context, ruling)
        except BaseException:
            abandon(verdict)
            if early:
                early.discard()
            raise
        if early:
            self.desk.report.early_starts.append(kept := prepared.looks_like(guessed))
            if kept:
                return prepared, early
            early.discard()
        return prepared, self._draft(prepared, script, streamed)

    def _may_start_on(self, guess: Ruling, inquiry: Inquiry) -> bool:
        """No retriever or provider runs on a guess, and without them the writer would only start again."""
        return self.desk.at(guess.effort).writer.config.early_start and all(
            not rule.runs_code_when_matched
            or rule in self.matching.ruling.matched
            or self.matching.is_certain(rule, inquiry)
            for rule in guess.matched
        )

    async def _prepare(self, context: TurnContext, ruling: Ruling) -> Prepared:
        return await self.preparer.prepare(context, ruling, self.journal.state.said, self.journal.open_text)

    def _draft(self, prepared: Prepared, earlier: Script | None, streamed: bool) -> Drafting:
        desk = self.desk.at(prepared.ruling.effort)
        script = earlier.updated(desk, prepared.brief) if earlier else Script.begin(desk, prepared.brief)
        return Drafting(desk, script, prepared, streamed=streamed)
