"""What follows from a set of rules alone: which stand in the prefix, which need verdicts, how they relate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from attrs import frozen

from saywell.graphs import reachable
from saywell.records import MATCH_ALWAYS, Rule, Weight

SMALL_CATALOGUE = 20
MAX_STANDING_TOOLS = 20


@frozen
class Resolution:
    matched: frozenset[str]
    outranked: frozenset[str]


class Rulebook:
    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules
        self._position = {rule_id: position for position, rule_id in enumerate(rules)}
        self._superiors: dict[str, list[str]] = defaultdict(list)
        for rule in rules.values():
            for lower in rule.outranks:
                self._superiors[lower].append(rule.id)
        self._depended_on = {other for rule in rules.values() for other in rule.depends_on}

        self.is_small = len(rules) <= SMALL_CATALOGUE
        self.coded = [rule for rule in rules.values() if rule.matcher]
        # While tools are few, all are offered on every turn: a changing set would spoil the cached prefix.
        tool_rules = [rule for rule in rules.values() if rule.tools]
        few_tools = (
            max(len(tool_rules), len({t.name for r in tool_rules for t in r.tools})) <= MAX_STANDING_TOOLS
        )
        self.always_near = frozenset(
            rule.id
            for rule in rules.values()
            if self.is_small
            or rule.matcher is MATCH_ALWAYS
            or rule.weight is Weight.HIGH
            or (few_tools and rule.tools)
        )
        """In view without being discovered."""
        self.standing = tuple(
            rule
            for rule in self.in_order(self.always_near)
            if not (rule.is_observation or self._can_be_hidden(rule))
        )
        self.standing_ids = frozenset(rule.id for rule in self.standing)
        self.always_judged = frozenset(rule.id for rule in rules.values() if rule.is_always_judged)
        self.standing_candidates = self.candidates(self.always_near | self.always_judged)

    def in_order(self, rule_ids: Iterable[str]) -> list[Rule]:
        return [self.rules[rule_id] for rule_id in sorted(rule_ids, key=self._position.__getitem__)]

    def is_subordinate(self, rule: Rule) -> bool:
        return bool(rule.depends_on) or rule.id in self._superiors

    def candidates(self, near: Set[str]) -> frozenset[str]:
        """Of these rules and those that decide their fate, the ones whose match a model must judge."""
        involved = reachable(near, lambda id: (*self.rules[id].depends_on, *self._superiors.get(id, ())))
        return frozenset(
            id for id in involved if not self.rules[id].matcher and self._has_effect(self.rules[id])
        )

    def resolve(self, applying: frozenset[str]) -> Resolution:
        """Apply the relations to the rules that were found to apply."""
        before_priorities = self._settle(applying, frozenset(), frozenset())
        outranked = frozenset(lower for id in before_priorities for lower in self.rules[id].outranks)
        matched = self._settle(applying, outranked, before_priorities) if outranked else before_priorities
        return Resolution(matched, outranked)

    def _settle(
        self, applying: frozenset[str], banned: frozenset[str], before: frozenset[str]
    ) -> frozenset[str]:
        """Follow entailments, then drop rules with unmet dependencies, until nothing changes."""
        matched = reachable(applying - banned, lambda id: set(self.rules[id].entails) - banned)
        # A rule may depend on one that it outranks: it is then the special case of that rule.
        unmet = {
            id
            for id in matched
            for needed in self.rules[id].depends_on
            if needed not in matched and not (needed in before and needed in self.rules[id].outranks)
        }
        return self._settle(applying, banned | unmet, before) if unmet else matched

    def _can_be_hidden(self, rule: Rule) -> bool:
        return rule.matcher not in (None, MATCH_ALWAYS) or self.is_subordinate(rule)

    def _has_effect(self, rule: Rule) -> bool:
        return bool(
            rule.is_always_judged
            or rule.canned_responses
            or rule.runs_code_when_matched
            or rule.outranks
            or rule.entails
            or rule.id in self._depended_on
        )
