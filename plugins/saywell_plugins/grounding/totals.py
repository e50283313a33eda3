"""Amounts that follow from others by the arithmetic of a bill.

From enough operands any amount follows, so each kind of sum draws on only a few.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import combinations, islice

from saywell_plugins.grounding.index import Index
from saywell_plugins.grounding.reading import Meaning

_OPERANDS = 8
_FACTORS = 4
_COLUMNS = 12


def from_stated(target: Decimal, stated: Sequence[Meaning], indexes: Iterable[Index]) -> bool:
    """Whether it is a sum, difference, multiple, share or percentage of the first few values stated."""
    amounts = [number for number in _numbers(stated, "amount") if number != target]
    counts = [number for number in _numbers(stated, "number") if number > 1 and number % 1 == 0][:_FACTORS]
    rates = _numbers(stated, "percentage")[:_FACTORS]
    unspoken = [number for number in _latest_amounts(indexes) if number not in amounts and number != target]
    operands = [*amounts, *unspoken][:_OPERANDS]
    results = _sums(operands) | {sum(amounts, Decimal())} | {abs(a - b) for a, b in combinations(operands, 2)}
    results |= {a - b - c for a in operands for b, c in combinations(operands, 2) if target % 1}
    for amount in operands:
        results |= {result for count in counts for result in (amount * count, amount / count)}
        results |= {amount * share / 100 for rate in rates for share in (rate, 100 - rate, 100 + rate)}
    return target != 0 and any(abs(result - target) <= Decimal("0.005") for result in results)


def of_columns(indexes: Iterable[Index]) -> set[Decimal]:
    """Totals of the latest lists' amounts. That of only some rows counts if cents make chance unlikely."""
    columns = (column for index in indexes for column in index.columns.values() if len(column) > 1)
    found = set()
    for column in islice(columns, _COLUMNS):
        found.add(sum(column, Decimal()))
        if len(column) <= _OPERANDS:
            found |= {total for total in _sums(column) if total % 1} - set(column)
    return found


def _latest_amounts(indexes: Iterable[Index]) -> list[Decimal]:
    """The amounts in the latest data that has any, unless they are a list to choose from."""
    columns = next((index.columns.values() for index in indexes if index.columns), ())
    return [column[0] for column in columns if len(column) == 1]


def _numbers(stated: Iterable[Meaning], kind: str) -> list[Decimal]:
    return list(dict.fromkeys(each.number for each in stated if each.kind == kind and each.number))


def _sums(amounts: Iterable[Decimal]) -> set[Decimal]:
    found = {Decimal()}
    for amount in amounts:
        found |= {total + amount for total in found}
    return found
