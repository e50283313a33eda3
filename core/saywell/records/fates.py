"""Why a response did or did not reach a reader, worked out from what the turn recorded."""

from typing import Literal

from attrs import frozen

from saywell.records.catalogue import Catalogue
from saywell.records.eligibility import Circumstances, Obstacle, missing_fields, obstacle
from saywell.records.responses import Tier

Reader = Literal["writer", "reviewer"]


@frozen(kw_only=True)
class Shown:
    id: str | None
    """None for a text that a tool or retriever supplied."""
    version: str | None
    text: str
    tier: Tier
    score: float | None = None


@frozen(kw_only=True)
class Shortlist:
    reader: Reader
    circumstances: Circumstances
    limit: int
    ranked: bool
    shown: tuple[Shown, ...]
    runners_up: tuple[tuple[str, float], ...] = ()
    """The next few ids with their scores, in order."""
    unrenderable: tuple[str, ...] = ()


@frozen(kw_only=True)
class Fate:
    response_id: str
    reader: Reader
    status: Obstacle | Literal["shown", "not_asked", "unrenderable", "capped", "crowded_out", "outranked"]
    rank: int | None = None
    """Its place among the eligible responses, if it came near enough to be recorded."""
    limit: int | None = None
    score: float | None = None
    because: tuple[str, ...] = ()
    """The missing fields, the unmatched rules, or the responses that took its place."""


def fate_of(response_id: str, reader: Reader, shortlist: Shortlist | None, catalogue: Catalogue) -> Fate:
    response = catalogue.responses.get(response_id)
    if response is None or shortlist is None:
        return Fate(
            response_id=response_id, reader=reader, status="not_asked" if response else "out_of_scope"
        )

    places = [*((s.id, s.score) for s in shortlist.shown), *shortlist.runners_up]
    rank, score = next(((n, s) for n, (id, s) in enumerate(places, 1) if id == response_id), (None, None))
    because: tuple[str, ...] = ()
    if rank is not None and rank <= len(shortlist.shown):
        status: Obstacle | Literal["shown", "unrenderable", "capped", "crowded_out", "outranked"] = "shown"
    elif found := obstacle(response, catalogue, shortlist.circumstances):
        status = found
        if found == "field_missing":
            because = tuple(missing_fields(response, shortlist.circumstances))
        elif found in ("rule_not_matched", "governed"):
            because = tuple(sorted(catalogue.governing_rules.get(response.family, ())))
    elif response_id in shortlist.unrenderable:
        status = "unrenderable"
    elif not shortlist.ranked:
        status = "capped"
    else:
        crowding = _crowding(shortlist, score)
        status = "crowded_out" if crowding else "outranked"
        because = crowding or tuple(shown.id or shown.text for shown in shortlist.shown)
    return Fate(
        response_id=response_id,
        reader=reader,
        status=status,
        rank=rank,
        limit=shortlist.limit,
        score=score,
        because=because,
    )


def _crowding(shortlist: Shortlist, score: float | None) -> tuple[str, ...]:
    """What precedence put ahead of a response, if relevance alone would have let it in."""
    ahead = [shown for shown in shortlist.shown if shown.tier != "agent"]
    if score is None:
        decisive = len(ahead) == len(shortlist.shown) and not shortlist.runners_up
    else:
        scores = [*(shown.score for shown in shortlist.shown), *(s for _, s in shortlist.runners_up)]
        decisive = sum(other is not None and other > score for other in scores) < shortlist.limit
    return tuple(shown.id or shown.text for shown in ahead) if decisive else ()
