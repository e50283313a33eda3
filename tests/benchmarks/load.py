"""Many open conversations against a 300 ms model: `python -m tests.benchmarks.load`.

Each customer holds an event stream open, posts a message, waits for `ready`, pauses, and goes again. A turn's
time is from the post to `ready`. One turn in three calls a tool, and so the model twice. The agent has 40
policies and 200 responses, at MEDIUM effort with the local embedder. The model is inside the worker, so no
provider's SDK is counted. With `--overhead`, HTTP is compared with `session.send` instead.
"""

import argparse
import asyncio
import json
import random
import resource
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from itertools import cycle, product

import aiohttp
import psutil

import saywell as p
from saywell.testing import ScriptedModel, call
from tests.support.http import KEY, bearer
from tests.support.http_worker import Worker, forgetful, has_tool_output
from tests.support.postgres import running_postgres

GOODS = ["shoes", "lamps", "books", "chairs", "kettles", "coats", "plants", "toys"]
TOPICS = [
    f"{matter} of {goods}"
    for matter, goods in product(["delivery", "return", "price", "care", "size"], GOODS)
]
OPENINGS = ["Happy to help", "Good question", "Here is how it works", "In short", "Thanks for asking"]


@p.tool
async def find_order(order: str) -> dict:
    """Where an order is."""
    return {"order": order, "state": "in transit"}


def reply(request):
    if "order" in request.question and not has_tool_output(request):
        return call(find_order, order=request.question.split()[-1])
    return "Thanks for asking. You will find the terms on our help page, and I can go through them with you."


def question(chance):
    if chance.random() < 1 / 3:
        return f"Where is my order {chance.randrange(10**6)}"
    return f"I bought {chance.randrange(10**4)} things. What about the {chance.choice(TOPICS)}?"


@asynccontextmanager
async def shop(store, delay):
    async with p.Server(models={"*": forgetful(ScriptedModel(reply, delay=delay))}, store=store) as server:
        agent = await server.create_agent("Ada", "Help the shop's customers.")
        await agent.create_policy("Look orders up first", tools=[find_order], matcher=p.MATCH_ALWAYS)
        for topic in TOPICS:
            await agent.create_policy(f"When asked about the {topic}, explain the terms and promise no more")
            for opening in OPENINGS:
                await agent.create_canned_response(f"{opening}: the {topic} is covered on our help page.")
        yield server


async def slow_shop(store, options):
    async with shop(store, 0.3) as server:
        await server.serve(**options)


async def instant_shop(store, options):
    async with shop(store, 0) as server:
        await server.serve(**options)


class Conversation:
    """Its stream and its posts go to one worker, as through a balancer that keeps a client in one place."""

    @classmethod
    async def open(cls, http, worker):
        self, base = cls(), f"http://127.0.0.1:{worker.port}/sessions"
        async with http.post(base, json={"agent_id": "ada"}, headers=bearer(KEY)) as created:
            session = await created.json()
        self.http, self.url, self.headers = http, f"{base}/{session['id']}/events", bearer(session["token"])
        self.stream = await http.get(f"{self.url}?sse=true&wait_for_data=3600", headers=self.headers)
        return self

    async def send(self, text):
        async with self.http.post(self.url, json={"message": text}, headers=self.headers) as posted:
            await posted.read()
        async for line in self.stream.content:
            if line.startswith(b"data: ") and (event := json.loads(line[6:]))["kind"] == "status":
                assert event["data"]["data"]["outcome"] == "delivered", event
                return
        raise AssertionError("The stream ended in the middle of a turn.")


@asynccontextmanager
async def fleet(store, workers, app):
    async with AsyncExitStack() as stack:
        options = {"max_wait": 3600, "messages_a_minute": 10**6, "requests_a_minute": 10**6}
        app = f"tests.benchmarks.load:{app}"
        started = [await stack.enter_async_context(Worker(store, app, **options)) for _ in range(workers)]
        http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(), raise_for_status=True
        )
        yield started, await stack.enter_async_context(http)


def cpu_of(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


async def load(store, workers, conversations, turns, pause):
    async with fleet(store, workers, "slow_shop") as (started, http):
        processes = [psutil.Process(worker.process.pid) for worker in started]
        crowd = [await Conversation.open(http, w) for w, _ in zip(cycle(started), range(conversations))]
        times, memory = [], []

        async def talk(conversation, chance):
            for _ in range(turns // conversations):
                await asyncio.sleep(chance.uniform(0, 2 * pause))
                asked = time.perf_counter()
                await conversation.send(question(chance))
                times.append(time.perf_counter() - asked)
                if len(times) % (turns // 10) == 0:
                    memory.append(max(process.memory_info().rss for process in processes) >> 20)

        began, cpu = time.perf_counter(), cpu_of(processes)
        await asyncio.gather(*(talk(c, random.Random(n)) for n, c in enumerate(crowd)))
        seconds, cpu = time.perf_counter() - began, cpu_of(processes) - cpu
    centiles = statistics.quantiles(times, n=100)
    print(
        f"  {len(times):,} turns, {len(times) / seconds:.0f} a second, p50 {centiles[49]:.2f} s, "
        f"p95 {centiles[94]:.2f} s, {cpu / len(times) * 1000:.1f} ms of CPU a turn, "
        f"{cpu / seconds:.2f} cores used, load average {psutil.getloadavg()[0]:.1f}\n"
        f"  MiB in the largest worker after each tenth: {memory}",
        flush=True,
    )


async def overhead(folder, rounds=5, sessions=20, turns=6):
    """CPU a turn with an instant model, in alternating rounds so that both meet the same machine."""

    async def cost(process, open_session):
        crowd, cpu = [await open_session() for _ in range(sessions)], cpu_of([process])
        for chance in map(random.Random, range(turns)):
            await asyncio.gather(*(conversation.send(question(chance)) for conversation in crowd))
        await asyncio.sleep(0.2)  # for the finalizers
        return (cpu_of([process]) - cpu) / (sessions * turns) * 1000

    async with (
        shop(f"sqlite:///{folder}/direct.db", 0) as server,
        fleet(f"sqlite:///{folder}/http.db", 1, "instant_shop") as ([worker], http),
    ):
        sides = {
            "session.send": (psutil.Process(), server.agents[0].create_session),
            "HTTP": (psutil.Process(worker.process.pid), lambda: Conversation.open(http, worker)),
        }
        costs = [{name: await cost(*side) for name, side in sides.items()} for _ in range(rounds + 1)][1:]
    for name in sides:
        print(f"{name}: {statistics.median(each[name] for each in costs):.1f} ms of CPU a turn")


@contextmanager
def store_url(kind):
    if kind == "postgresql":
        with running_postgres() as postgres:
            yield postgres.new_url()
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/sessions.db"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--conversations", type=int, default=1_000)
    parser.add_argument("--turns", type=int, default=20_000)
    parser.add_argument("--pause", type=float, default=0, help="mean seconds between a reply and a message")
    parser.add_argument("--overhead", action="store_true")
    options = parser.parse_args()
    if options.overhead:
        with tempfile.TemporaryDirectory() as folder:
            return asyncio.run(overhead(folder))
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    print(f"{options.store}, {options.workers} workers, {options.conversations:,} conversations")
    with store_url(options.store) as store:
        return asyncio.run(load(store, options.workers, options.conversations, options.turns, options.pause))


if __name__ == "__main__":
    main()
