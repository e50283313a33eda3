"""What a turn costs, beside openai-agents with an output guardrail, against a fake model on loopback.

    python -m tests.benchmarks.turns [prompts] [cpu] [memory] [start] [--scales 1 10 100] [--chart FILE]

CPU is that of the engine's whole process, work after the reply included. The engines take turns, one
conversation at a time, so that both meet the same noise.
"""

import argparse
import os
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.turns.chart import draw
from tests.benchmarks.turns.runner import TURNS, Worker, prompt_costs
from tests.support.wire import WireProcess

PEER = "openai_agents"
MODEL = "tests.benchmarks.turns.model:answer"


def prompts(home, scales):
    cases = {f"openai-agents {scale}x": {"engine": PEER, "scale": scale} for scale in scales[:2]}
    cases |= {f"Saywell {scale}x": {"scale": scale} for scale in scales}
    cases |= {
        "Saywell, review off": {"review": False},
        "Saywell, governed, review off": {"review": False, "governed": True},
    }
    with WireProcess(MODEL) as wire:
        for name, job in cases.items():
            with Worker(wire, home, **job) as worker:
                calls, size, billed = prompt_costs(worker, wire)
            yield name, {"calls": calls, "prompt KB": size, "billed KB": billed}


def cpu(home, scales, rounds=60):
    cases = {
        "openai-agents 1x": {"engine": PEER},
        **{f"Saywell {scale}x": {"scale": scale} for scale in scales},
    }
    cases |= {"Saywell through HTTP": {"engine": "http"}, "Saywell, governed": {"governed": True}}
    with WireProcess(MODEL) as wire, ExitStack() as stack:
        workers = {}
        for number, (name, job) in enumerate(cases.items()):
            own_home = home if job.get("scale") == scales[-1] else home / str(number)
            workers[name] = worker = stack.enter_context(Worker(wire, own_home, **job))
            for _ in range(5):
                worker.converse()
        before = {name: worker.cpu for name, worker in workers.items()}
        for _ in range(rounds):
            for worker in workers.values():
                worker.converse()
            wire.take_requests()
        spent = {name: (worker.cpu - before[name]) / rounds / TURNS for name, worker in workers.items()}
        for name, worker in workers.items():
            ratio = spent[name] / spent["openai-agents 1x"]
            yield name, {"CPU ms": spent[name] * 1000, "ratio": ratio, "memory MB": worker.megabytes}


def memory(home, scales):
    """As the caches fill."""
    with WireProcess(MODEL) as wire, Worker(wire, home / "memory") as worker:
        for number in range(1, 2001):
            worker.converse()
            wire.take_requests()
            if number in (1, 100, 1000, 2000):
                yield f"Saywell, {number * TURNS:,} turns", {"memory MB": worker.megabytes}


def start(home, scales, rounds=5):
    """To the first reply of a 300 ms model. Cold has no stored vectors; the embedding model is on disk."""
    os.environ["BENCHMARK_MODEL_DELAY"] = "0.3"
    times = {"openai-agents": [], "Saywell, cold": [], "Saywell, warm": []}
    with WireProcess(MODEL) as wire:
        for number in range(rounds):
            for name, taken in times.items():
                began = time.perf_counter()
                with Worker(
                    wire, home / f"start{number}", PEER if name == "openai-agents" else "saywell"
                ) as worker:
                    worker.converse(turns=1)
                    taken.append(time.perf_counter() - began)
    del os.environ["BENCHMARK_MODEL_DELAY"]
    for name, taken in times.items():
        yield name, {"seconds": median(taken), "ratio": median(taken) / median(times["openai-agents"])}


def main():
    parts = {part.__name__: part for part in (prompts, cpu, memory, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10, 100])
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    results = {}
    with TemporaryDirectory() as home:
        for part in arguments.parts or parts:
            print(part)
            for name, figures in parts[part](Path(home), arguments.scales):
                results.setdefault(part, {})[name] = figures
                print(
                    f"  {name:32}",
                    *(f"{label} {value:<8.2f}" for label, value in figures.items()),
                    flush=True,
                )
    if arguments.chart:
        draw(results, arguments.chart)


if __name__ == "__main__":
    main()
