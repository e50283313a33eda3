from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal

from attrs import field, frozen, make_class, validators
from cachetools import LRUCache

from saywell import UnusableAnswerError
from saywell.contracts import Index, Models
from saywell.records import Discovery, MatchCase, Query, Scored, TurnContext
from saywell_plugins.matching.small_talk import is_small_talk
from saywell_plugins.matching.tool_results import describe

CONTENDERS = 12
"""Rules looked at beyond those that are kept: the last verdict or the message's own words may lift one."""
CLOSE_SHARE, CLOSE_MARGIN = 0.7, 0.05
"""A rule is brought in if its score is within this margin of this share of the best."""
STAYING_POWER = 0.08
"""Added to the score of a rule that matched last time, since a subject usually lasts a few turns."""
FEW = 3
"""So many rules may each be a side of one message. More than that are guesses."""
LATEST_RESULTS = 3
RULES_PER_RESULT = 2


@frozen(kw_only=True)
class MatchingSettings:
    rules_per_turn: int = field(default=6, validator=validators.ge(1))
    """The most rules that a message brings into view."""
    likely_similarity: float = 0.3
    """From this similarity to a conversation's first message, the best rule is expected to match."""
    tool_result_similarity: float = 0.2
    """From this similarity to what a tool returned, a rule is brought in too."""


@frozen
class Matches:
    matched: tuple[str, ...]


@lru_cache(maxsize=64)
def _matches_among(ids: tuple[str, ...]) -> type[Matches]:
    """With the ids in its schema, a small model cannot invent one."""
    matched = field(type=tuple[Literal[ids], ...])  # type: ignore[valid-type]
    return make_class("Matches", {"matched": matched}, bases=(Matches,), frozen=True, slots=True)


class RelevanceMatcher:
    def __init__(self, settings: MatchingSettings) -> None:
        self._settings = settings
        self._last_verdicts: LRUCache[str | None, frozenset[str]] = LRUCache(maxsize=10_000)
        """By session. They only sharpen a guess, so it does no harm to lose them."""

    async def discover(self, context: TurnContext, rules: Index) -> Discovery:
        limit = self._settings.rules_per_turn
        earlier = context.earlier_messages(4)
        ranked = await rules.rank(
            Query(text=context.text, earlier=earlier, limit=limit + CONTENDERS, purpose="rules")
        )
        if not ranked:
            return Discovery()
        # However much the conversation weighs, the rule nearest to the message itself is not missed.
        nearest = max(ranked, key=lambda rule: rule.similarity)
        likely = self._likely(context, ranked)
        best, *others = (rule.id for rule in _close_to_best(ranked))
        for_message = list(dict.fromkeys([best, *likely, *others[:2], nearest.id, *others]))[:limit]
        for_results = [await self._about(text, rules) for text in _latest_results(context)]
        found = tuple(dict.fromkeys(chain(for_message, *for_results)))
        staying = for_message if len(for_message) <= FEW else [best, *likely, nearest.id]
        kept = {*staying, *(ids[0] for ids in for_results if ids)}
        return Discovery(found, likely, long_shots=tuple(id for id in found if id not in kept))

    async def judge(self, case: MatchCase, models: Models) -> frozenset[str]:
        try:
            matched = await _verdict(case, models)
        except UnusableAnswerError:
            matched = await _verdict(case, models)
        if case.context.session_id:
            self._last_verdicts[case.context.session_id] = matched
        return matched

    def _likely(self, context: TurnContext, ranked: Sequence[Scored]) -> tuple[str, ...]:
        last = self._last_verdicts.get(context.session_id, frozenset())
        if context.tool_results and context.session_id in self._last_verdicts:
            return tuple(sorted(last))  # the verdict from before the tools ran
        if is_small_talk(context.text):
            return ()
        best = max(ranked, key=lambda rule: rule.score + STAYING_POWER * (rule.id in last))
        # Later messages, such as "yes please", need resemble nothing to carry a subject on.
        is_likely = context.earlier_messages(1) or best.similarity >= self._settings.likely_similarity
        return (best.id,) if is_likely else ()

    async def _about(self, result: str, rules: Index) -> list[str]:
        ranked = await rules.rank(Query(text=result, limit=RULES_PER_RESULT, purpose="rules"))
        least = self._settings.tool_result_similarity
        return [rule.id for rule in _close_to_best(ranked) if rule.similarity >= least]


def _latest_results(context: TurnContext) -> list[str]:
    return list(dict.fromkeys(map(describe, context.tool_results[-LATEST_RESULTS:])))


def _close_to_best(ranked: Sequence[Scored]) -> list[Scored]:
    """One or two for a clear message, and more for one that is vague or has several sides."""
    best = max((rule.score for rule in ranked), default=0)
    return [rule for rule in ranked if rule.score >= min(best, best * CLOSE_SHARE) - CLOSE_MARGIN]


async def _verdict(case: MatchCase, models: Models) -> frozenset[str]:
    # A schema that changed from turn to turn would spoil the provider's caches.
    is_settled = case.standing and not case.candidates
    answer = _matches_among(tuple(rule.id for rule in case.standing)) if is_settled else Matches
    matched = frozenset((await models.ask(case, answer)).matched)
    if not matched <= {rule.id for rule in (*case.standing, *case.candidates)}:
        raise UnusableAnswerError(
            f"The model on {case.route} named a rule that it was not asked about: choose a more capable one."
        )
    return matched
