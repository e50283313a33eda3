"""An agent's reviewers, and the order in which they are heard. A reviewer that fails passes nothing."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from attrs import evolve, frozen

from saywell.contracts import MessageReviewer, Models, ToolReviewer
from saywell.errors import ConfigurationError, ModelError, PluginError, PromptError, UnusableAnswerError
from saywell.records import PASS, Example, MessageCase, ToolCase, Verdict, Violation
from saywell.tasks import bounded_unless_built_in, describe
from saywell.workshop import Made, Workshop

REVIEW_TIMEOUT = 600.0
"""Only so that a stuck reviewer cannot leave a customer waiting for ever: models have their own deadlines."""
NO_VERDICT = Violation("policy", "the review gave no usable verdict", "")


@frozen
class Review:
    verdict: Verdict = PASS
    findings: tuple[Violation, ...] = ()
    reviewers: tuple[str, ...] = ()

    def __add__(self, other: "Review") -> "Review":
        reasons = filter(None, (self.verdict.corrected_reasoning, other.verdict.corrected_reasoning))
        verdict = Verdict(self.verdict.violations + other.verdict.violations, "\n".join(reasons))
        return Review(verdict, self.findings + other.findings, self.reviewers + other.reviewers)


@frozen
class Panel:
    screens: Sequence[Made[MessageReviewer]]
    judges: Sequence[Made[MessageReviewer]]
    tool_reviewers: Sequence[Made[ToolReviewer]]
    was_chosen: bool
    """The reviewers were named, rather than the defaults."""

    @classmethod
    async def of(cls, names: Sequence[str] | None, workshop: Workshop) -> "Panel":
        registry = workshop.registry
        if isinstance(names, str):
            raise ConfigurationError(f"`reviewers` is a list of names; write reviewers=[{names!r}].")
        defaults = [await workshop.make(source) for source in registry.defaults("reviewers")]
        chosen = (
            defaults if names is None else [await workshop.make(registry.find("reviewers", n)) for n in names]
        )
        readers = [made for made in chosen if hasattr(made.value, "review")]
        return cls(
            screens=[made for made in readers if made.value.role == "screen"],
            judges=[made for made in readers if made.value.role != "screen"],
            # Naming reviewers of messages must not leave consequential tools unreviewed.
            tool_reviewers=_for_tools(chosen) or _for_tools(defaults),
            was_chosen=names is not None,
        )

    def require_message_review(self) -> None:
        if not self.judges and not (self.was_chosen and self.screens):
            raise ConfigurationError(
                "Message review is asked for, but no reviewer can give it; add one to `reviewers`."
            )

    def require_tool_review(self) -> None:
        if not self.tool_reviewers:
            raise ConfigurationError(
                "Tool review is needed, but no reviewer can give it; add one to `reviewers`."
            )

    async def screen(self, case: MessageCase, models: Models) -> Review:
        """The verdict is what stands if no judge is asked."""
        review = Review()
        for screen in self.screens:
            verdict = await _hear(screen, screen.value.review, case, models)
            review += Review(verdict, verdict.violations, (screen.name,))
        return review

    async def review_message(
        self,
        case: MessageCase,
        models: Models,
        examples: Callable[[], Awaitable[tuple[Example, ...]]],
        *,
        requested: bool,
    ) -> Review:
        if requested:
            self.require_message_review()
        screened = await self.screen(case, models)
        if not self.judges or not (requested or screened.findings):
            return screened
        case = evolve(
            case, examples=await examples(), findings=screened.findings, findings_only=not requested
        )
        review = evolve(screened, verdict=PASS)
        for judge in self.judges:
            if review.verdict.passed:
                review += Review(await _hear(judge, judge.value.review, case, models), (), (judge.name,))
        return review

    async def review_calls(self, case: ToolCase, models: Models) -> Review:
        self.require_tool_review()
        review = Review()
        for judge in self.tool_reviewers:
            if review.verdict.passed:
                review += Review(
                    await _hear(judge, judge.value.review_calls, case, models), (), (judge.name,)
                )
        return review


def _for_tools(reviewers: Sequence[Made[Any]]) -> list[Made[ToolReviewer]]:
    return [made for made in reviewers if hasattr(made.value, "review_calls")]


async def _hear(
    reviewer: Made[Any], review: Callable[[Any, Models], Awaitable[Verdict]], case: object, models: Models
) -> Verdict:
    try:
        verdict = await bounded_unless_built_in(reviewer, review(case, models), REVIEW_TIMEOUT)
    except UnusableAnswerError:
        return Verdict((NO_VERDICT,), "Try again.")
    except (ModelError, PromptError):
        raise
    except Exception as error:
        raise PluginError(f"The {reviewer.source} raised {describe(error)}.") from error
    if not isinstance(verdict, Verdict) or not isinstance(verdict.violations, tuple | list):
        raise PluginError(f"The {reviewer.source} returned a {type(verdict).__name__}, not a Verdict.")
    return PASS if verdict.passed else Verdict(tuple(verdict.violations), verdict.corrected_reasoning)
