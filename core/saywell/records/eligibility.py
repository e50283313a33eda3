"""Whether a response may enter a prompt at all. Relevance never overrides this."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from attrs import frozen

from saywell.records.catalogue import Catalogue
from saywell.records.responses import CannedResponse

Obstacle = Literal[
    "out_of_scope",
    "other_locale",
    "not_yet_valid",
    "expired",
    "rule_not_matched",
    "field_missing",
    "already_said",
    "not_exact",
    "governed",
]


@frozen(kw_only=True, cache_hash=True)
class Circumstances:
    """Everything about a moment that eligibility depends on."""

    today: date
    locales: tuple[str, ...] = ()
    """Acceptable locales in lower case, best first."""
    matched: frozenset[str] = frozenset()
    fields: frozenset[str] = frozenset()
    """Of the fields that responses need, those that are present."""
    disputed: frozenset[str] = frozenset()
    """Needed fields on which this turn's tool calls disagree."""
    said: frozenset[str] = frozenset()
    exact_only: bool = False
    ungoverned_only: bool = False
    """No model writes, so nothing can honour a policy or call a tool."""


def locale_chain(*locales: str | None) -> tuple[str, ...]:
    """`fr_CA` and `en` give `fr-ca`, `fr`, `en`."""
    chain = []
    for locale in filter(None, locales):
        parts = locale.lower().replace("_", "-").split("-")
        chain += ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]
    return tuple(dict.fromkeys(chain))


def best_variant(variants: Iterable[CannedResponse], at: Circumstances) -> CannedResponse | None:
    """The variant in force whose locale suits best. One with no locale suits anybody, least."""
    ranked = [
        (rank, response)
        for response in variants
        if (rank := _locale_rank(response, at)) is not None and not _date_obstacle(response, at.today)
    ]
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def missing_fields(response: CannedResponse, at: Circumstances) -> list[str]:
    # A disputed field serves an exact response, because its marker names the call.
    return [
        name
        for name in dict.fromkeys(response.needs)
        if name not in at.fields and not (response.exact and name in at.disputed)
    ]


def obstacle(response: CannedResponse, catalogue: Catalogue, at: Circumstances) -> Obstacle | None:
    if found := _date_obstacle(response, at.today):
        return found
    if best_variant(catalogue.families[response.family], at) is not response:
        return "other_locale"
    governing = catalogue.governing_rules.get(response.family, ())
    if at.exact_only and not response.exact:
        return "not_exact"
    if at.ungoverned_only and governing:
        return "governed"
    if response.only_with_policy and at.matched.isdisjoint(governing):
        return "rule_not_matched"
    if response.once_per_session and response.family in at.said:
        return "already_said"
    return "field_missing" if missing_fields(response, at) else None


def _date_obstacle(response: CannedResponse, today: date) -> Obstacle | None:
    if response.valid_from and today < response.valid_from:
        return "not_yet_valid"
    return "expired" if response.valid_until and today > response.valid_until else None


def _locale_rank(response: CannedResponse, at: Circumstances) -> int | None:
    if response.locale is None:
        return len(at.locales)
    locale = response.locale.lower().replace("_", "-")
    return at.locales.index(locale) if locale in at.locales else None
