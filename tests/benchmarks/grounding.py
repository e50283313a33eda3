"""How many wrong values the grounding reviewer catches, how many clean drafts it flags, and how fast.

    python -m tests.benchmarks.grounding --data PATH

PATH holds `sgd_grounding/` (from Schema-Guided Dialogue, Rastogi et al. 2020) and `tau_retail_grounding/`
(from tau-bench, Yao et al. 2024), each with `conversations.jsonl` and `cases.jsonl`. A script made the
corruptions. The reviewer's rules were written against the "development" part alone.
"""

import argparse
import asyncio
from collections import defaultdict
from datetime import date
from pathlib import Path
from statistics import mean, median, quantiles
from time import perf_counter
from zlib import crc32

import saywell as p
from saywell.testing import ScriptedModel
from tests.benchmarks.selection import lines

SETS = ("sgd_grounding", "tau_retail_grounding")
UNSEEN_DOMAINS = {"Banks", "Buses", "Movies"}
LABELS = ("corrupted", "swapped", "clean")


def part_of(conversation):
    if UNSEEN_DOMAINS & {service.split("_")[0] for service in conversation.get("services", ())}:
        return "unseen domains"
    return "development" if crc32(conversation["id"].encode()) % 3 else "unseen conversations"


async def timed(review):
    started = perf_counter()
    verdict = await review
    return verdict, (perf_counter() - started) * 1000


async def measure(server, data, name):
    conversations = {each["id"]: each for each in lines(data / name / "conversations.jsonl")}
    policy = next(iter(conversations.values())).get("policy")
    instructions = (data / policy).read_text(encoding="utf-8") if policy else "Help the customer."
    agent = await server.create_agent(name=name, instructions=instructions)
    flagged, times = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for case in lines(data / name / "cases.jsonl"):
        conversation = conversations[case["conversation"]]
        given = {
            "history": conversation["events"][: case["turn"]],
            "today": date.fromisoformat(conversation["today"] or "2024-05-15"),
            "reviewers": ["grounding"],
        }
        verdict = await agent.review(case["draft"], **given)
        for which, draft in (("the draft", case["draft"]), ("a draft with no value", "Of course.")):
            times[which].append((await timed(agent.review(draft, **given)))[1])
        kinds = [f"  {case['kind']}"] if "kind" in case else []
        for row in (part_of(conversation), "whole", *kinds):
            flagged[row][case["label"]].append(not verdict.passed)
    return flagged, times


def report(name, flagged, times):
    print(f"\n{name:24}" + "".join(f"{label + ' flagged':>22}" for label in LABELS))
    for row in sorted(flagged, key=lambda row: (row.startswith(" "), row)):
        cells = [flagged[row][label] for label in LABELS]
        print(f"{row:24}" + "".join(f"{f'{mean(c):.1%} of {len(c)}' if c else '':>22}" for c in cells))
    for which, each in times.items():
        print(f"{which}, evidence indexed: median {median(each):.2f} ms, p95 {quantiles(each, n=20)[-1]:.2f}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    async with p.Server(models={"*": ScriptedModel()}, store="memory") as server:
        for name in SETS:
            report(name, *await measure(server, data, name))


if __name__ == "__main__":
    asyncio.run(main())
