"""A shop's support agent, and one conversation with it. It imports neither engine."""

from itertools import product

NAME = "Ada"
INSTRUCTIONS = "You help the customers of an online shop with their orders. Be brief, friendly and exact."
TOPICS = (  # noqa: SIM905
    "order tracking, refunds, stock levels, delivery times, gift cards, returns, warranties, payment "
    "methods, price matching, discount codes, loyalty points, account passwords, changing an address, "
    "cancelling an order, damaged goods, missing items, size guides, store opening hours, click and "
    "collect, international shipping, customs fees, invoices, gift wrapping, newsletters, data privacy, "
    "product reviews, pre-orders, subscriptions, bulk orders, student discounts, recycling, assembly, "
    "repairs, spare parts, product recalls, complaints, accessibility, instalment plans, wish lists, "
    "trade accounts"
).split(", ")
TOOLS = {"order tracking": "track_order", "refunds": "refund_order", "stock levels": "check_stock"}
REVIEWED_TOPICS = ("refunds", "complaints", "data privacy", "product recalls")
_GOODS = ("", "books", "toys", "shoes", "lamps", "tents", "phones", "bikes", "paint", "coffee")
_PLACES = ("", "Spain", "Canada", "Japan", "Norway", "Brazil", "Kenya", "India", "Chile", "Poland")
_RESPONSES = (
    "Thanks for asking about {}. I'll gladly take you through how it works.",
    "Our terms on {} are set out in section {}. I can explain any part of them.",
    "I'm sorry for the trouble with {}. Let's put it right together.",
    "To help with {}, may I have your order number?",
    "That covers {}. Is there anything else I can do for you today?",
)
_SIGNALS = (
    "question on {}",
    "help me with {}",
    "how do you handle {}",
    "I have a problem with {}",
    "tell me about {}",
)
_MANNERS = ("", ", please", " today", " if you can", ", thanks")


def topics(scale):
    """40 for each unit of scale, up to 100."""
    kinds = [
        f"{f' for {goods}' if goods else ''}{f' in {place}' if place else ''}"
        for place, goods in product(_PLACES, _GOODS)
    ]
    return [topic + kind for kind in kinds[:scale] for topic in TOPICS]


def policy(topic, number):
    return (
        f"When the customer asks about {topic}, explain the terms in plain words, "
        f"cite section {number} and promise nothing beyond it"
    )


def responses(topic, number):
    """Each with its signals."""
    return [
        (template.format(topic, number), [signal.format(topic) + manner for signal in _SIGNALS])
        for template, manner in zip(_RESPONSES, _MANNERS, strict=True)
    ]


def conversation(session):
    """Plain, tool, plain, consequential tool, tool, plain. No text is the same in two sessions."""
    order = f"A{100_000 + session}"
    return [
        f"Hello, I've just placed order {order}. What are your usual delivery times?",
        f"Thanks. Could you check the order tracking for {order} and tell me where it is?",
        f"If something in {order} doesn't suit me, how do returns work?",
        f"Actually I've changed my mind about {order}. You do refunds, don't you? Please refund it.",
        f"What are the stock levels of the blue one, in place of the red one in {order}?",
        f"One last thing: could I have paid for {order} with gift cards?",
    ]


async def track_order(order_id: str) -> dict:
    """Where an order is and when it should arrive."""
    return {"order_id": order_id, "state": "in transit", "carrier": "Parcelway", "days_left": 2}


async def refund_order(order_id: str) -> dict:
    """Refund an order in full."""
    return {"order_id": order_id, "state": "refunded", "amount": "$42.50"}


async def check_stock(order_id: str) -> dict:
    """How many of the other colours of an order's item are in stock."""
    return {"order_id": order_id, "blue": 14, "green": 0}
