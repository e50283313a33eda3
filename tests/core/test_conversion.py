import json
from collections import OrderedDict
from datetime import date
from decimal import Decimal
from enum import Enum, StrEnum
from typing import Literal

import numpy as np
import pytest

import saywell as p
from saywell.plugin import plain, structure
from saywell.records import Fate, ModelCall

Size = StrEnum("Size", "small large")
Colour = Enum("Colour", {"RED": "red"})


@pytest.mark.parametrize(
    ("value", "cls"),
    [
        ("false", bool),
        (1, bool),
        (None, str),
        (5, str),
        ("5", int),
        (2.9, int),
        (True, int),
        ("1.5", float),
        (float("nan"), float),
        ("abc", list[str]),
        ({"a": 1}, tuple[str, ...]),
        ([1], tuple[int, int]),
        (True, Literal[1]),
        ("huge", Size),
        (2, p.Effort),
        (True, Decimal),
        (1.5, int | str),
        ([], dict[str, int]),
        ({"input": 1, "output": 1, "x": 1}, p.Price),
    ],
)
def test_nothing_is_coerced(value, cls):
    with pytest.raises(p.InvalidInputError):
        structure(value, cls, "It")


@pytest.mark.parametrize(
    ("value", "cls", "expected"),
    [
        (2.0, int, 2),
        (2, float, 2.0),
        ("small", Size, Size.small),
        ("High", p.Effort, p.Effort.HIGH),
        ("a", int | str, "a"),
        (0.1, Decimal, Decimal("0.1")),
    ],
)
def test_what_means_the_same_is_converted(value, cls, expected):
    result = structure(value, cls, "It")
    assert (result, type(result)) == (expected, type(expected))


def test_whatever_a_tool_returns_becomes_strict_json():
    class Text(str): ...

    value = OrderedDict(
        {
            1: (Decimal("1.50"), {date(2027, 1, 2)}),
            "b": [Size.small, Colour.RED, np.float64(2), np.arange(2), float("inf"), b"x", Text("t")],
        }
    )
    expected = {"1": ["1.50", ["2027-01-02"]], "b": ["small", "red", 2.0, [0, 1], "inf", "x", "t"]}
    assert json.loads(json.dumps(plain(value), allow_nan=False)) == plain(value) == expected


def test_data_that_holds_itself_is_refused():
    circle = []
    circle.append(circle)
    with pytest.raises(p.InvalidInputError, match="nested more than 100"):
        plain(circle)


def test_text_in_place_of_a_record_is_named():
    with pytest.raises(p.InvalidInputError, match="usage: expected a mapping, not str"):
        structure({"route": "react", "provider": "x", "started": 0, "usage": "many"}, ModelCall, "A call")


def test_a_fates_quick_dict_is_what_plain_gives():
    fate = Fate(
        response_id="a", reader="writer", status="outranked", rank=12, limit=10, score=0.5, because=("b",)
    )
    assert fate.to_dict() == plain(fate)
