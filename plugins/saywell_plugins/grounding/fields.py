"""What the key of a field says about the number in it."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from saywell_plugins.grounding.reading import CURRENCIES, stem

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MONEY = {"amount", "balance", "charge", "cost", "credit", "deposit", "discount", "fare", "fee", "limit"}
_MONEY |= {"paid", "payment", "price", "refund", "shipping", "subtotal", "tax", "total"}
_NEVER_MONEY = frozenset({"id", "count", "number", "qty", "quantity", "rating", "zip"})
_MINOR_UNITS = frozenset({"cent", "pence", "minor"})
_MOMENTS = frozenset({"at", "created", "date", "time", "timestamp", "updated"})


@lru_cache(maxsize=4096)
def field_words(field: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(field)))


@lru_cache(maxsize=4096)
def is_money(field: str) -> bool:
    return not _MONEY.isdisjoint(field_words(field))


def is_never_money(field: str) -> bool:
    return not _NEVER_MONEY.isdisjoint(field_words(field)[-1:])


def readings(field: str, item: Any, record: Mapping[Any, Any]) -> list[Any]:
    """The item as a person would put it, in each way that it may be meant."""
    if type(item) not in (int, float):
        return [item]
    words, is_whole = field_words(field), isinstance(item, int)
    if is_whole and not _MINOR_UNITS.isdisjoint(words):
        return [Decimal(item) / 100]
    if words and words[-1] in _MONEY and (currency := str(record.get("currency")).lower()) in CURRENCIES:
        # Payment services give 19.99 as 1999.
        amounts = [Decimal(item), Decimal(item) / 100] if is_whole else [item]
        return [f"{amount:.2f} {currency}" for amount in amounts]
    if not _MOMENTS.isdisjoint(words):
        for seconds in (item, item // 1000):
            if 10**9 <= seconds < 4 * 10**9:
                return [datetime.fromtimestamp(seconds, UTC).isoformat()]
    return [item]
