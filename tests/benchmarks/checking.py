"""`saywell check`: how well it finds misplaced signals, and what it costs on a large sheet.

python -m tests.benchmarks.checking --data PATH [--rows 10000]

PATH holds clinc150/ and banking77/. The thresholds were chosen on banking77 and the demo.
"""

import argparse
import csv
import os
import random
import re
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from tests.benchmarks.selection import lines
from tests.support.authoring import saywell, saywell_json


def write(folder, rows):
    (folder / "agent.yaml").write_text("{name: Ada, instructions: Help., responses: [responses.csv]}")
    with (folder / "responses.csv").open("w", encoding="utf-8", newline="") as file:
        cells = ([row["id"], row["template"], "\n".join(row["signals"])] for row in rows)
        csv.writer(file).writerows([["id", "template", "signals"], *cells])


def strays(folder, rows):
    write(folder, rows)
    findings = [found for found in saywell_json("check", folder) if found["code"] == "stray-signal"]
    return {
        (found["subject"], re.search('"(.{0,30})', found["problem"])[1].split('",')[0]) for found in findings
    }


def misplaced_signals(folder, data, name):
    """Each response keeps nine of its signals. Its tenth is then given to another, chosen at random."""
    rows = lines(data / name / "catalogue.jsonl")
    clean = [{**row, "signals": row["signals"][:9]} for row in rows]
    alarms = len(strays(folder, clean))
    order = random.Random(0).sample(range(len(rows)), len(rows))
    gifts = {rows[to]["id"]: rows[giver]["signals"][9] for to, giver in pairwise(order)}
    spoilt = [{**row, "signals": [*row["signals"], gifts.get(row["id"], "")]} for row in clean]
    found = strays(folder, spoilt)
    caught = sum(
        any(id == to and " ".join(text.split()).startswith(start) for id, start in found)
        for to, text in gifts.items()
    )
    print(f"{name}: caught {caught} of {len(gifts)} misplaced; flagged {alarms} of {9 * len(rows)} in place")


def cost(folder, data, size):
    """Each row has three signals. Every text is a different run of words from real messages."""
    texts = [
        row["text"] for name in ("clinc150", "banking77") for row in lines(data / name / "queries.jsonl")
    ]
    words = " ".join(texts).casefold().split()
    runs = list(dict.fromkeys(" ".join(words[start : start + 6]) for start in range(len(words))))
    chosen = random.Random(0).sample(runs, 4 * size)
    rows = [{"id": f"r{n}", "template": chosen[n], "signals": chosen[n + size :: size]} for n in range(size)]
    write(folder, rows)
    seconds = []
    for arguments in [("check",)] * 2 + [("explain", "hello", "-r", "r0")] * 2:
        started = process_time()
        saywell(arguments[0], folder, *arguments[1:])
        seconds.append(process_time() - started)
    first, again, _, opening = seconds
    print(
        f"{size:,} rows, CPU: first check {first:.1f} s; again {again:.1f} s, "
        f"{again / opening:.1f} times loading, indexing and ranking one message"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        os.environ["SAYWELL_HOME"] = name
        for catalogue in ("banking77", "clinc150"):
            misplaced_signals(Path(name), options.data, catalogue)
        cost(Path(name), options.data, options.rows)


if __name__ == "__main__":
    main()
