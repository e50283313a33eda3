from attrs import field, frozen, validators

from saywell import UnusableAnswerError
from saywell.contracts import Index, Models
from saywell.records import Discovery, MatchCase, Query, TurnContext


@frozen(kw_only=True)
class MatchingSettings:
    rules_per_turn: int = field(default=4, validator=validators.ge(1))
    """How many rules a message brings into the session's working set."""
    likely_score: float = 0.4
    """From this score the best rule is expected to match."""


@frozen
class Matches:
    matched: tuple[str, ...]


@frozen
class RelevanceMatcher:
    settings: MatchingSettings

    async def discover(self, context: TurnContext, rules: Index) -> Discovery:
        query = Query(
            text=context.text,
            earlier=context.earlier_messages(4),
            limit=self.settings.rules_per_turn,
            purpose="rules",
        )
        ranked = await rules.rank(query)
        likely = [rule.id for rule in ranked[:1] if rule.score >= self.settings.likely_score]
        return Discovery(tuple(rule.id for rule in ranked), tuple(likely))

    async def judge(self, case: MatchCase, models: Models) -> frozenset[str]:
        try:
            return await _verdict(case, models)
        except UnusableAnswerError:
            return await _verdict(case, models)


async def _verdict(case: MatchCase, models: Models) -> frozenset[str]:
    matched = frozenset((await models.ask(case, Matches)).matched)
    if unknown := matched - {rule.id for rule in (*case.standing, *case.candidates)}:
        raise UnusableAnswerError(
            f"The model on {case.route} named {len(unknown)} rule(s) that it was not asked about: "
            "route it to a more capable model."
        )
    return matched
