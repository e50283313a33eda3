"""How long `load_responses` takes on a large file of each format, before any embedding.

Run it with `python -m tests.benchmarks.catalogue_files [--rows 10000]`. The ratio is to declaring the same
responses with `create_canned_response`, in the same run.
"""

import argparse
import asyncio
import csv
import random
import tempfile
import time
from pathlib import Path

import openpyxl
import yaml

import saywell as p

WORDS = (
    "order parcel refund card account delivery address invoice today team please sorry return label "
    "payment receipt courier change cancel check send arrive working days store credit we your the"
)


def responses(count):
    """Each has its own wording and three signals, and every third has placeholders."""
    pick, words = random.Random(7), WORDS.split()

    def sentence(length):
        return " ".join(pick.choices(words, k=length))

    return [
        {
            "id": f"reply-{number}",
            "template": sentence(25) + (" by {{ eta }} for {{ order.total }}." if number % 3 == 0 else "."),
            "note": sentence(6),
            "signals": [sentence(6) for _ in range(3)],
            "exact": number % 2 == 0,
            "locale": "en",
            "valid_until": f"20{30 + number % 9}-{1 + number % 12:02}-{1 + number % 28:02}",
            "approved_by": "Compliance",
        }
        for number in range(count)
    ]


def write_files(folder, declared):
    rows = [{**response, "status": "approved"} for response in declared]
    grid = [list(rows[0]), *(list({**row, "signals": "\n".join(row["signals"])}.values()) for row in rows)]
    (folder / "responses.yaml").write_text(yaml.safe_dump(rows), encoding="utf-8")
    with (folder / "responses.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(grid)
    workbook = openpyxl.Workbook()
    for row in grid:
        workbook.active.append(row)
    workbook.save(folder / "responses.xlsx")
    return sorted(folder.iterdir())


async def measure(declare, count):
    """Seconds on the clock and of CPU, and the longest that the event loop was kept waiting."""
    async with p.Server(models={"*": "catalogue"}, store="memory") as server:
        agent = await server.create_agent("Bench", "Help.", approved_only=True)
        start, cpu, stall = time.perf_counter(), time.process_time(), 0.0
        task = asyncio.create_task(declare(agent))
        while not task.done():
            before = time.perf_counter()
            await asyncio.wait([task], timeout=0.01)
            stall = max(stall, time.perf_counter() - before)
        task.result()
        assert len(agent.catalogue.responses) == count
        return time.perf_counter() - start, time.process_time() - cpu, stall


async def compare(files, declared, repeats):
    async def in_code(agent):
        for response in declared:
            await agent.create_canned_response(**response)

    ways = {"in code": in_code} | {f.suffix: lambda agent, f=f: agent.load_responses(f) for f in files}
    print(f"{len(declared):,} rows, median of {repeats}\n{'':8} seconds    CPU  CPU ratio  longest stall")
    baseline = None
    for name, declare in ways.items():
        runs = [await measure(declare, len(declared)) for _ in range(repeats)]
        wall, cpu, stall = (sorted(figures)[repeats // 2] for figures in zip(*runs, strict=True))
        baseline = baseline or cpu
        print(f"{name:8} {wall:7.2f} {cpu:6.2f} {cpu / baseline:10.1f} {stall:14.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sample = responses(arguments.rows)
        asyncio.run(compare(write_files(Path(scratch), sample), sample, arguments.repeats))
