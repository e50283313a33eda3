"""Answers as a correct model would, for either engine."""

import os
import re

from tests.benchmarks.turns.workload import TOOLS, TOPICS
from tests.support.wire import Answer, Call

DELAY = float(os.environ.get("BENCHMARK_MODEL_DELAY", "0"))
_FINDINGS = {
    "order tracking": "It is in transit with Parcelway and should reach you in 2 days.",
    "refunds": "I have refunded $42.50 to the card you paid with.",
    "stock levels": "We have 14 of the blue one in stock.",
}


def answer(request):
    properties = (request.schema or {}).get("properties", {})
    if "violations" in properties:
        return Answer({"violations": [], "corrected_reasoning": ""}, delay=DELAY)
    if "keep" in properties:
        return Answer({"keep": []}, delay=DELAY)
    if "summary" in properties:
        return Answer(
            {"summary": "The customer asked about several orders, and all is settled. " * 20}, delay=DELAY
        )
    said = [text for role, text in request.turns if role == "user"]
    question = (re.findall(r"<customer>(.*?)</customer>", "".join(said)) or said)[-1]
    topic = next(topic for topic in TOPICS if topic in question)
    order = re.search(r"A\d+", question)[0]
    if "matched" in properties:
        return Answer(
            {"matched": re.findall(rf"(\S+): When the customer asks about {topic},", request.text)},
            delay=DELAY,
        )
    since_question = request.text.rpartition(question)[2]
    if topic in TOOLS and "order_id" not in since_question.replace(f'{{"order_id": "{order}"}}', ""):
        return Answer(calls=[Call(TOOLS[topic], {"order_id": order})], delay=DELAY)
    finding = _FINDINGS.get(topic, "Our terms cover that, and I'll gladly take you through how it works.")
    return Answer(
        f"Thanks for asking about {topic} for order {order}. {finding} Is there anything else I can do?",
        delay=DELAY,
    )
