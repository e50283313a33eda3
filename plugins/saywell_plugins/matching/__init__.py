"""Finding the rules that may apply, and having a model say which do."""

from collections.abc import Iterable

from saywell.contracts import RuleMatcher
from saywell.plugin import Component, hookimpl
from saywell_plugins.matching.matcher import MatchingSettings, RelevanceMatcher


@hookimpl
def saywell_rule_matchers() -> Iterable[Component[RuleMatcher]]:
    yield Component(
        "batched", lambda setup: RelevanceMatcher(setup.settings), settings=MatchingSettings, default=True
    )
