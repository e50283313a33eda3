"""Each vector store's recall on one catalogue, and its median query time on synthetic vectors.

    python -m tests.benchmarks.vector_stores --data PATH [--sizes 1000 100000]

PATH holds `banking77/` (Casanueva et al. 2020). Chroma runs embedded, and Qdrant in its client's local mode.
"""

import argparse
import asyncio
import warnings
from importlib.metadata import entry_points
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from saywell.plugin import Setup
from tests.benchmarks.selection import agent_with, lines, open_server, ranks, recall

DIMENSIONS = 384
QUERIES = 30


def installed_stores():
    hooks = (getattr(point.load(), "saywell_vector_stores", tuple) for point in entry_points(group="saywell"))
    return sorted((component for hook in hooks for component in hook()), key=lambda c: not c.default)


def clustered(count):
    """Vectors around topics, along directions of uneven importance, as embeddings are."""
    random = np.random.default_rng(0)
    topics = random.standard_normal((count // 50, DIMENSIONS), np.float32)
    vectors = topics[random.integers(len(topics), size=count)]
    vectors += 0.8 * random.standard_normal((count, DIMENSIONS), np.float32)
    vectors /= np.arange(5, DIMENSIONS + 5, dtype=np.float32) ** 0.5
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


async def measure_recall(name, data):
    queries = lines(data / "banking77/queries.jsonl")
    async with open_server(vector_store=name) as server:
        agent = await agent_with(server, lines(data / "banking77/catalogue.jsonl"), signals=5)
        print(
            f"{name:8} Banking77, 5 signals, recall at 1 / at 10: {recall(await ranks(agent, queries), 10)}"
        )


async def measure_time(component, size):
    vectors = clustered(size + QUERIES)
    queries, vectors = vectors[:QUERIES], vectors[QUERIES:]
    keys = np.arange(size).astype(str)
    with TemporaryDirectory() as folder:
        settings = component.settings() if component.settings else None
        async with component.factory(Setup(settings=settings, data_dir=Path(folder), index=None)) as store:
            started = perf_counter()
            await store.upsert("vectors", dict(zip(keys.tolist(), vectors, strict=True)))
            print(f"{component.name:8} {size:7} vectors, written in {perf_counter() - started:.1f} s")
            for label, rows in (
                ("all", slice(None)),
                ("half", slice(0, None, 2)),
                ("1%", slice(0, None, 100)),
            ):
                among, times, shares = frozenset(keys[rows].tolist()), [], []
                for query in queries:
                    started = perf_counter()
                    found = await store.search("vectors", query, 10, among)
                    times.append(perf_counter() - started)
                    nearest = keys[rows][np.argsort(-np.vecdot(vectors[rows], query))[:10]]
                    shares.append(len({key for key, _ in found} & set(nearest)) / len(nearest))
                print(f"{'':8} {label:>4} eligible: {median(times) * 1000:8.2f} ms, finds {mean(shares):.0%}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="without it, only times are measured")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000])
    parser.add_argument("--stores", nargs="*", help="all that are installed, by default")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Local mode is not recommended")
    for component in installed_stores():
        if arguments.stores and component.name not in arguments.stores:
            continue
        if arguments.data:
            await measure_recall(component.name, arguments.data)
        for size in arguments.sizes:
            await measure_time(component, size)


if __name__ == "__main__":
    asyncio.run(main())
