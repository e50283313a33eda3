"""Calls, tokens and cost, summed by day, agent, route and model."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter, itemgetter

from saywell.records import Usage, UsageTotal
from saywell_plugins.stores.connection import Connection, Row, where
from saywell_plugins.stores.packing import escape

_TOKENS = ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens", "reasoning_tokens")
_tokens_of = attrgetter(*_TOKENS)
_COUNTS = ("calls", *_TOKENS)
_ADD = (
    "INSERT INTO saywell_usage AS kept VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    " ON CONFLICT (day, agent_id, route, model) DO UPDATE SET "
    + "".join(f"{count} = kept.{count} + excluded.{count}, " for count in _COUNTS)
    + "cost = COALESCE(kept.cost + excluded.cost, kept.cost, excluded.cost)"
)
_SUMS = ", ".join(f"CAST(SUM({count}) AS BIGINT)" for count in _COUNTS)


def row(day: date, total: UsageTotal) -> Row:
    """Refuses now what would fail later, and take others' usage with it."""
    key = _key(total)
    for name in key:
        escape(name)
    return day.isoformat(), *key, total.calls, *_tokens_of(total.usage), total.cost


def add(db: Connection, rows: Sequence[Row]) -> None:
    # In one order, so that two workers cannot each hold a row that the other needs.
    db.run_each(_ADD, sorted(rows, key=itemgetter(0, 1, 2, 3)))


def totals(db: Connection, agent_id: str | None, since: date | None) -> list[UsageTotal]:
    condition, parameters = where({"agent_id = ?": agent_id, "day >= ?": since and since.isoformat()})
    rows = db.run(
        f"SELECT agent_id, route, model, SUM(cost), {_SUMS} FROM saywell_usage WHERE {condition}"
        " GROUP BY agent_id, route, model",
        *parameters,
    )
    found = (
        UsageTotal(
            agent_id=agent,
            route=route,
            model=model,
            calls=calls,
            usage=Usage(**dict(zip(_TOKENS, tokens, strict=True))),
            cost=cost,
        )
        for agent, route, model, cost, calls, *tokens in rows
    )
    return sorted(found, key=_key)


def _key(total: UsageTotal) -> tuple[str, str, str]:
    return total.agent_id, str(total.route), total.model
