"""One engine in a process of its own. For each line that it reads, it holds a conversation."""

import asyncio
import json
import sys
from importlib import import_module

from tests.benchmarks.turns import workload


async def work(job):
    if job["engine"] == "http":
        async with import_module("tests.benchmarks.turns.with_saywell").declared(job) as (server, _):
            return await server.serve(port=job["port"], operator_key=job["key"])
    async with import_module(f"tests.benchmarks.turns.with_{job['engine']}").engine(job) as converse:
        while line := await asyncio.to_thread(sys.stdin.readline):
            first, turns = map(int, line.split())
            replies = [reply async for reply in converse(workload.conversation(first)[:turns])]
            print(json.dumps(replies), flush=True)
    return None


if __name__ == "__main__":
    asyncio.run(work(json.loads(sys.argv[1])))
