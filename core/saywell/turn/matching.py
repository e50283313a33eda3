"""Which rules are in view and which apply, step by step through one turn."""

from collections.abc import Iterable, Set

from attrs import evolve, frozen

from saywell.contracts import RuleMatcher
from saywell.errors import SaywellError
from saywell.records import (
    MATCH_ALWAYS,
    AgentProfile,
    Effort,
    MatchCase,
    Route,
    Rule,
    RuleFate,
    RuleReason,
    ToolFinished,
    TurnContext,
)
from saywell.tasks import bounded, describe, together
from saywell.turn.edition import Edition

MAX_WORKING_SET = 60


@frozen(kw_only=True)
class Ruling:
    """The rules' part in one step. Effort, reviews and disclosures, once triggered, hold for the turn."""

    applying: frozenset[str] = frozenset()
    """The verdicts, before relations."""
    judged: frozenset[str] = frozenset()
    matched: tuple[Rule, ...] = ()
    outranked: frozenset[str] = frozenset()
    shown: tuple[Rule, ...] = ()
    """Those in view beyond the standing ones."""
    effort: Effort
    message_review: bool
    tool_review: bool
    disclosures: tuple[str, ...] = ()

    @property
    def reviews_messages(self) -> bool:
        return self.message_review and self.effort.runs_reviews

    @property
    def reviews_tools(self) -> bool:
        return self.tool_review and self.effort.runs_reviews


@frozen
class Inquiry:
    """The state of matching before a model has been asked."""

    context: TurnContext
    settled: frozenset[str]
    """Rules that apply by their matcher, or by a verdict earlier in the turn that is not sought again."""
    open: frozenset[str]
    likely: frozenset[str]


class Matching:
    def __init__(
        self, edition: Edition, matcher: RuleMatcher, agent: AgentProfile, *, has_model: bool
    ) -> None:
        self._edition = edition
        self._book = edition.rulebook
        self._matcher = matcher
        self._has_model = has_model
        self._found: list[str] = []
        self._staying: set[str] = set()
        """Those that have matched, or been more than a long shot, at any step."""
        self._near: set[str] = set(self._book.always_near)
        self.ruling = Ruling(
            effort=agent.effort, message_review=agent.message_review, tool_review=agent.tool_review
        )

    def working_set(self, earlier: Iterable[str], calls: Iterable[ToolFinished]) -> tuple[str, ...]:
        """The session's working set with what this turn found: the most recent last."""
        rules, called = self._book.rules, {call.name for call in calls}
        found = [
            id
            for id in self._found
            if id in self._staying or any(tool.name in called for tool in rules[id].tools)
        ]
        newest_first = dict.fromkeys(reversed([*earlier, *found]))
        kept = [id for id in newest_first if id in rules and id not in self._book.always_near]
        return tuple(reversed(kept[:MAX_WORKING_SET]))

    async def inquire(
        self, context: TurnContext, working_set: Iterable[str], *, after_tools: bool, predict: bool
    ) -> Inquiry:
        """Do all that needs no generation call: matchers in code, and discovery."""
        book, previous = self._book, self.ruling
        everything = not after_tools or previous.effort >= Effort.MEDIUM
        coded = [rule for rule in book.coded if everything or rule.is_always_judged]
        answers = await together(
            _run_matcher(rule, context) for rule in coded if rule.matcher is not MATCH_ALWAYS
        )
        applying = {r.id for r in coded if r.matcher is MATCH_ALWAYS} | {
            id for id, applies in answers if applies
        }
        self._owe_for(applying)

        likely = previous.applying
        predicts = predict and book.standing_candidates and not after_tools
        if self._has_model and everything and (predicts or not book.is_small):
            index = await self._edition.index(Route.EMBED_RULES, context.agent.effort)
            discovery = await self._matcher.discover(context, index)
            self._found += [id for id in reversed(discovery.found) if id in book.rules]
            self._staying |= set(discovery.found).difference(discovery.long_shots)
            likely = likely if after_tools else frozenset(discovery.likely)
        self._near.update(self._found, book.rules.keys() & working_set)

        wanted = book.always_judged | (self._near | applying if everything else set())
        open = book.candidates(wanted) if self._has_model else frozenset()
        kept = previous.applying - open - {rule.id for rule in coded}
        return Inquiry(context, kept | applying, open, likely & open)

    def case(self, inquiry: Inquiry) -> MatchCase:
        standing, rules = self._book.standing_candidates, self._book.in_order(inquiry.open)
        return MatchCase(
            context=inquiry.context,
            standing=tuple(rule for rule in rules if rule.id in standing),
            candidates=tuple(rule for rule in rules if rule.id not in standing),
            standing_terms=self._edition.glossary.standing,
            terms=self._edition.glossary.mentioned_in(
                [inquiry.context.text, *(rule.content for rule in rules)]
            ),
        )

    def rule_on(self, inquiry: Inquiry, verdict: Set[str]) -> Ruling:
        """The ruling that a verdict would give. It changes nothing, so a guess may be tried too."""
        book, previous = self._book, self.ruling
        applying = inquiry.settled | verdict
        resolution = book.resolve(applying)
        matched = book.in_order(resolution.matched)

        def is_shown(rule: Rule) -> bool:
            may_apply = not rule.matcher and rule.id not in resolution.outranked
            return not rule.is_observation and (
                rule.id in resolution.matched
                or (may_apply and resolution.matched.issuperset(rule.depends_on))
            )

        return Ruling(
            applying=applying,
            judged=previous.judged | inquiry.open,
            matched=tuple(matched),
            outranked=resolution.outranked,
            shown=tuple(
                filter(is_shown, book.in_order((self._near | resolution.matched) - book.standing_ids))
            ),
            effort=max(
                [previous.effort, *(r.trigger_effort for r in matched if r.trigger_effort is not None)]
            ),
            message_review=previous.message_review or any(rule.trigger_message_review for rule in matched),
            tool_review=previous.tool_review or any(rule.trigger_tool_review for rule in matched),
            disclosures=self._disclosures_with(matched),
        )

    def adopt(self, inquiry: Inquiry, verdict: Set[str]) -> Ruling:
        self.ruling = self.rule_on(inquiry, verdict)
        self._staying.update(rule.id for rule in self.ruling.matched)
        return self.ruling

    def is_certain(self, rule: Rule, inquiry: Inquiry) -> bool:
        """Whether the rule will be matched whatever the verdict."""
        return rule.id in inquiry.settled and not self._book.is_subordinate(rule)

    def fates(self) -> list[RuleFate]:
        ruling = self.ruling
        shown = self._book.standing_ids | {rule.id for rule in ruling.shown}
        matched = {rule.id for rule in ruling.matched}
        known = self._near | shown | matched | ruling.judged | {rule.id for rule in self._book.coded}
        return [
            RuleFate(
                id=r.id, shown=r.id in shown, matched=r.id in matched, reason=_reason(r, ruling, matched)
            )
            for r in self._book.in_order(known)
        ]

    def _owe_for(self, applying: Set[str]) -> None:
        """What is certain without a verdict must be disclosed even if no verdict can be had."""
        certain = [
            r for r in self._book.in_order(applying) if r.disclosures and not self._book.is_subordinate(r)
        ]
        if certain:
            self.ruling = evolve(self.ruling, disclosures=self._disclosures_with(certain))

    def _disclosures_with(self, rules: Iterable[Rule]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys([*self.ruling.disclosures, *(id for rule in rules for id in rule.disclosures)])
        )


def _reason(rule: Rule, ruling: Ruling, matched: Set[str]) -> RuleReason:
    if rule.id in ruling.outranked:
        return "outranked"
    if rule.id not in matched and not matched >= set(rule.depends_on):
        return "dependency_unmet"
    if rule.id in matched and rule.id not in ruling.applying:
        return "entailed"
    return "matcher" if rule.matcher else "model" if rule.id in ruling.judged else "not_judged"


async def _run_matcher(rule: Rule, context: TurnContext) -> tuple[str, bool]:
    assert rule.matcher
    try:
        return rule.id, bool(await bounded(rule.matcher(context)))
    except Exception as error:
        raise SaywellError(f"The matcher of the rule {rule.id!r} raised {describe(error)}.") from error
