"""Values that are worked out, and values that are in the data but for something else."""

import pytest

from saywell.records import Example
from tests.plugins.grounding.cases import agent, customer, flagged, tool

BASKET = tool(
    {
        "items": [
            {"name": "Kettle", "price": 34.99},
            {"name": "Toaster", "price": 27.45},
            {"name": "Mug", "price": 6.2},
        ]
    }
)
FLIGHTS = tool(
    [
        {"flight": "SW101", "to": "Lisbon", "departs": "08:15", "fare": 129},
        {"flight": "SW205", "to": "Lisbon", "departs": "13:40", "fare": 89},
        {"flight": "SW330", "to": "Porto", "departs": "19:05", "fare": 154},
    ]
)


@pytest.mark.parametrize(
    ("draft", "right", "wrong"),
    [
        ("The kettle is $34.99 and the toaster $27.45, so {} together.", "$62.44", "$62.54"),
        ("The kettle is $34.99 and the toaster $27.45, a difference of {}.", "$7.54", "$7.45"),
        ("Your basket comes to {}.", "$68.64", "$68.46"),
        ("The refund for the kettle and the mug is {}.", "$41.19", "$41.99"),
        ("At $6.20 each, 4 mugs cost {}.", "$24.80", "$24.20"),
        ("With 15% off, the $34.99 kettle is {}.", "$29.74", "$28.74"),
        ("Mug: 4 x $6.20 = $24.80\nKettle: $34.99\nTotal: {}", "$59.79", "$59.97"),
    ],
)
async def test_a_total_must_add_up(draft, right, wrong):
    history = customer("I'd like 4 mugs, with my 15% voucher"), BASKET
    assert await flagged(draft.format(right), *history) == []
    assert await flagged(draft.format(wrong), *history) == [wrong]


async def test_a_total_may_rest_on_amounts_that_only_the_tool_gave():
    history = customer("3 nights please"), tool({"nightly_price": 120, "cleaning_fee": 35})
    assert await flagged("That is $360, or $395 with cleaning.", *history) == []
    assert await flagged("That is $370.", *history) == ["$370"]


async def test_invented_amounts_do_not_vouch_for_each_other():
    assert await flagged("$10 and $15 make $25.", customer("hi")) == ["$10", "$15", "$25"]


async def test_nights_follow_from_dates():
    stay = customer("From March 10 to March 14")
    assert await flagged("March 10 to March 14 is 4 nights.", stay) == []
    assert await flagged("March 10 to March 14 is 5 nights.", stay) == ["5"]


async def test_rows_can_be_counted():
    assert await flagged("I found 3 flights. There are 2 flights to Lisbon.", FLIGHTS) == []
    assert await flagged("I found 4 flights.", FLIGHTS) == ["4"]


async def test_a_count_belongs_to_what_it_counts():
    wish = customer("2 adults and 3 bags")
    assert await flagged("That is 2 adults with 3 checked bags.", wish) == []
    assert await flagged("That is 2 passengers.", wish) == []
    assert await flagged("That is 3 adults with two bags.", wish) == ["3", "two"]


@pytest.mark.parametrize(
    ("draft", "quotes"),
    [
        ("SW205 leaves at 1:40 pm and costs $89.", []),
        ("SW205 costs $129.", ["$129"]),
        ("The flight to Porto leaves at 8:15 am.", ["8:15 am"]),
        ("SW101 is $129 and SW205 is $89.", []),
        ("- SW101: $89\n- SW205: $129", ["$89", "$129"]),
        ("Fares run from $89 to $154.", []),
        ("I suggest SW330. It costs $89.", ["$89"]),
    ],
)
async def test_a_value_belongs_to_the_row_that_is_named(draft, quotes):
    assert await flagged(draft, FLIGHTS) == quotes


async def test_the_row_may_have_been_named_earlier():
    history = FLIGHTS, agent("How about SW330?"), customer("How much is it?")
    assert await flagged("It costs $154.", *history) == []
    assert await flagged("It costs $89.", *history) == ["$89"]
    assert await flagged("There is another for $89.", *history) == []
    assert await flagged("It costs $89.", FLIGHTS, sent="I suggest SW330. ") == ["$89"]


async def test_an_earlier_reply_names_a_row_even_if_it_repeats_an_example():
    offer = "How about SW330?"
    assert await flagged("It costs $89.", FLIGHTS, agent(offer), examples=(Example(text=offer),)) == ["$89"]


async def test_each_call_of_a_tool_is_a_row():
    history = tool({"balance": 812.4}, account="savings"), tool({"balance": 95.1}, account="checking")
    assert await flagged("Savings holds $812.40. Checking holds $95.10.", *history) == []
    assert await flagged("Your savings balance is $95.10.", *history) == ["$95.10"]


async def test_rows_may_be_keyed_by_id():
    cards = tool({"gold": {"fee": 95}, "classic": {"fee": 40}})
    assert await flagged("The Gold card costs $95 a year.", cards) == []
    assert await flagged("The Gold card costs $40 a year.", cards) == ["$40"]
