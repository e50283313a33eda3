"""A draft on its way from the writer to the exit: released sentence by sentence, or held and judged whole."""

from functools import partial

from attrs import evolve, frozen

from saywell.container import Reviewer
from saywell.errors import ModelError
from saywell.records import PASS, Completion, Draft, Example, MessageCase, Route, ToolCase, Verdict, Violation
from saywell.tasks import together
from saywell.turn.desk import Desk
from saywell.turn.exit import Exit
from saywell.turn.exit_checks import Checked
from saywell.turn.journal import Journal
from saywell.turn.prepare import Prepared
from saywell.turn.review import Review
from saywell.turn.runtime import Runtime
from saywell.turn.tool_plan import Plan
from saywell.turn.write import Drafting, must_hold

EMPTY = Violation("context", "the reply is empty", "")


@frozen
class Attempt:
    completion: Completion
    checked: Checked
    """What of the draft has not been released."""
    plan: Plan
    verdict: Verdict


@frozen
class Checker:
    """The checks of one step."""

    runtime: Runtime
    desk: Desk
    journal: Journal
    exit: Exit
    prepared: Prepared

    async def check(self, drafting: Drafting) -> Attempt:
        released, screened = await self._release_sentences(drafting)
        completion = await drafting.completion()
        if not completion.text.startswith(released):
            raise ModelError("The writer's finished text differs from what it streamed.")
        plan = Plan.of(completion.tool_calls, self.prepared.brief.tools, self.journal.turn_events)
        rest = completion.text[len(released) :]
        checked = await self._at_exit(rest, drafting, is_first=not released, is_last=not plan.calls)
        if violations := checked.violations or self._emptiness(completion, checked):
            review = Review(Verdict(violations), reviewers=("exit",))
        else:
            review = await self._review(checked, plan)
        self.desk.report.drafts.append(
            Draft(
                text=completion.text,
                tool_calls=completion.tool_calls,
                reviewers=tuple(dict.fromkeys(screened.reviewers + review.reviewers)),
                findings=screened.findings + review.findings,
                violations=review.verdict.violations,
                corrected_reasoning=review.verdict.corrected_reasoning,
            )
        )
        return Attempt(completion, checked, plan, review.verdict)

    async def _release_sentences(self, drafting: Drafting) -> tuple[str, Review]:
        """Until one is in doubt. That one and all after it are then checked together."""
        released, recorded = "", Review()
        if must_hold(self.prepared, self.desk):  # The verdict may ask for what the writer's guess did not.
            return released, recorded
        async for sentence in drafting.sentences():
            checked = await self._at_exit(sentence, drafting, is_first=not released, is_last=False)
            if checked.violations:
                break
            screened = await self.runtime.panel.screen(self._case(checked), self.desk)
            if screened.findings and self.desk.effort.runs_reviews:
                break
            await self.exit.release(checked)
            self.journal.check()
            released, recorded = released + sentence, recorded + screened
        return released, recorded

    async def _at_exit(self, text: str, drafting: Drafting, *, is_first: bool, is_last: bool) -> Checked:
        if is_first and self.journal.open_text and not text[:1].isspace():
            text = f" {text}"
        return await self.exit.check(text, drafting.offered, self.prepared.owed, is_last=is_last)

    def _emptiness(self, completion: Completion, checked: Checked) -> tuple[Violation, ...]:
        if completion.tool_calls or self.journal.open_text:
            return ()
        wrote = completion.text.strip() or self.runtime.profile.approved_only
        return () if wrote and (self.exit.sent + checked.text).strip() else (EMPTY,)

    def _case(self, checked: Checked, plan: Plan | None = None) -> MessageCase:
        return MessageCase(
            brief=self.prepared.brief,
            passages=checked.passages,
            sent=self.journal.open_text,
            pending_calls=tuple(step.call for step in plan.to_run) if plan else (),
        )

    async def _review(self, checked: Checked, plan: Plan) -> Review:
        reviews = []
        if checked.text.strip() and self.runtime.has_model:
            reviews.append(self._review_message(self._case(checked, plan)))
        if checked.text.strip() and self.desk.moderates(Route.MODERATE_AGENT):
            reviews.append(self._moderate(checked.text))
        if any(step.tool.consequential or self.prepared.ruling.reviews_tools for step in plan.to_run):
            case = ToolCase(brief=self.prepared.brief, calls=tuple(step.call for step in plan.to_run))
            reviews.append(self.runtime.panel.review_calls(case, self.desk))
        return sum(await together(reviews), Review())

    async def _review_message(self, case: MessageCase) -> Review:
        panel = self.runtime.panel
        if not self.desk.effort.runs_reviews:
            return evolve(await panel.screen(case, self.desk), verdict=PASS)
        examples = partial(reviewer_examples, case.draft, self.runtime, self.desk, self.prepared)
        return await panel.review_message(
            case, self.desk, examples, requested=self.prepared.ruling.reviews_messages
        )

    async def _moderate(self, text: str) -> Review:
        categories = await self.desk.moderate(Route.MODERATE_AGENT, text)
        violations = tuple(
            Violation("policy", f"moderation flagged it as {category}", "") for category in categories
        )
        return Review(Verdict(violations), reviewers=("moderation",))


async def reviewer_examples(
    draft: str, runtime: Runtime, desk: Desk, prepared: Prepared
) -> tuple[Example, ...]:
    limit = runtime.services.container[Reviewer].max_canned_responses
    selection = await prepared.shelf.select("reviewer", draft, limit, ranked=desk.effort.ranks_responses)
    desk.report.shortlists.append(selection.shortlist)
    return selection.examples
