"""Why a response did or did not reach a reader, worked out from what the turn recorded."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from attrs import frozen

from saywell.records.catalogue import Catalogue
from saywell.records.eligibility import Circumstances, Obstacle, missing_fields, obstacle
from saywell.records.responses import Tier

Reader = Literal["writer", "reviewer"]
_Status = Obstacle | Literal["shown", "not_asked", "unrenderable", "capped", "crowded_out", "outranked"]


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
    status: _Status
    rank: int | None = None
    """Its place among the eligible responses, if it came near enough to be recorded."""
    limit: int | None = None
    score: float | None = None
    because: tuple[str, ...] = ()
    """The missing fields, the unmatched rules, or the responses that took its place."""

    def to_dict(self) -> dict[str, Any]:
        """What `plain` gives, many times sooner: a report has two of these for every response."""
        return {
            "response_id": self.response_id,
            "reader": self.reader,
            "status": self.status,
            "rank": self.rank,
            "limit": self.limit,
            "score": self.score,
            "because": list(self.because),
        }


def fates_of(
    ids: Iterable[str], reader: Reader, shortlist: Shortlist | None, catalogue: Catalogue
) -> Iterator[Fate]:
    if shortlist is None:
        for id in ids:
            status: _Status = "not_asked" if id in catalogue.responses else "out_of_scope"
            yield Fate(response_id=id, reader=reader, status=status)
        return

    order = [*((shown.id, shown.score) for shown in shortlist.shown), *shortlist.runners_up]
    places = {id: (rank, score) for rank, (id, score) in reversed(list(enumerate(order, 1)))}
    far_behind = _beaten(shortlist, None)  # The same for nearly all of a large catalogue.
    for id in ids:
        if (response := catalogue.responses.get(id)) is None:
            yield Fate(response_id=id, reader=reader, status="out_of_scope")
            continue
        rank, score = places.get(id, (None, None))
        because: tuple[str, ...] = ()
        if rank is not None and rank <= len(shortlist.shown):
            status = "shown"
        elif found := obstacle(response, catalogue, shortlist.circumstances):
            status = found
            if found == "field_missing":
                because = tuple(missing_fields(response, shortlist.circumstances))
            elif found in ("rule_not_matched", "governed"):
                because = tuple(sorted(catalogue.governing_rules.get(response.family, ())))
        elif id in shortlist.unrenderable:
            status = "unrenderable"
        else:
            status, because = far_behind if score is None else _beaten(shortlist, score)
        yield Fate(
            response_id=id,
            reader=reader,
            status=status,
            rank=rank,
            limit=shortlist.limit,
            score=score,
            because=because,
        )


def _beaten(shortlist: Shortlist, score: float | None) -> tuple[_Status, tuple[str, ...]]:
    """How an eligible response lost its place, and to which others."""
    if not shortlist.ranked:
        return "capped", ()
    if crowding := _crowding(shortlist, score):
        return "crowded_out", crowding
    return "outranked", tuple(shown.id or shown.text for shown in shortlist.shown)


def _crowding(shortlist: Shortlist, score: float | None) -> tuple[str, ...]:
    """What precedence put ahead of a response, if relevance alone would have let it in."""
    ahead = [shown for shown in shortlist.shown if shown.tier != "agent"]
    if score is None:
        decisive = len(ahead) == len(shortlist.shown) and not shortlist.runners_up
    else:
        scores = [*(shown.score for shown in shortlist.shown), *(s for _, s in shortlist.runners_up)]
        decisive = sum(other is not None and other > score for other in scores) < shortlist.limit
    return tuple(shown.id or shown.text for shown in ahead) if decisive else ()
