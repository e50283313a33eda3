"""Customers who keep writing while workers are killed, and an audit of what the store holds afterwards."""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack
from itertools import count

import httpx

from tests.support.http import Chat, outcome, texts, until
from tests.support.http_worker import Worker

PATIENCE = 60


class Customer:
    """Sends each request to any worker, and again until one answers, as a client behind a balancer would."""

    def __init__(self, name, session, workers, chance):
        self.name = name
        self.chats = [Chat(worker.api, session) for worker in workers]
        self.chance = chance
        self.acknowledged = []
        self.seen = []
        self.is_leaving = False

    async def talk(self):
        names = (f"{self.name}x{number}" for number in count())
        while not self.is_leaving:
            for _ in range(self.chance.choice([1, 1, 1, 2])):  # A second message interrupts the turn.
                await asyncio.sleep(self.chance.uniform(0, 0.15))
                await self._post(f"{self.chance.choice(['refund', 'note'])} {next(names)}")
            await self._read_to_ready()

    async def _post(self, text):
        stream = self.chance.random() < 0.5
        self.acknowledged.append(await self._insist(lambda chat: chat.post(text, key=text, stream=stream)))

    async def _read_to_ready(self):
        asked = self.acknowledged[-1]["offset"]
        while not any(event["kind"] == "status" and event["offset"] > asked for event in self.seen[-20:]):
            self.seen += await self._insist(self._read_on)

    def _read_on(self, chat):
        offset = self.seen[-1]["offset"] + 1 if self.seen else 0
        return chat.get(min_offset=offset, wait_for_data=5, fragments=True)

    async def _insist(self, request):
        while True:
            try:
                return (await request(self.chance.choice(self.chats))).raise_for_status().json()
            except httpx.TransportError:
                await asyncio.sleep(0.1)

    async def whole_log(self):
        log, chat = [], self.chats[0]
        query = {"wait_for_data": 0, "fragments": True}
        while page := await chat.api.json(chat.events_path, min_offset=len(log), **query):
            log += page
        return log


async def kill_under_traffic(store, *, workers, kills, customers=12, seed=0):
    """Returns what happened and what went wrong, as two counters."""
    chance = random.Random(seed)
    async with AsyncExitStack() as stack:
        unlimited = {"messages_a_minute": 10**6, "requests_a_minute": 10**6}
        fleet = [await stack.enter_async_context(Worker(store, **unlimited)) for _ in range(workers)]
        crowd = [
            Customer(f"c{n}", (await fleet[0].api.chat()).session, fleet, random.Random(f"{seed} {n}"))
            for n in range(customers)
        ]
        async with asyncio.TaskGroup() as group:
            talks = [group.create_task(customer.talk()) for customer in crowd]
            for _ in range(kills):
                victim = chance.choice(fleet)
                await _busy_moment(victim, chance)
                await victim.kill()
                await victim.start()
            for customer in crowd:
                customer.is_leaving = True
            await asyncio.wait(talks, timeout=PATIENCE)
            for talk in talks:
                talk.cancel()  # The audit counts what it was still waiting for.
        logs = [await customer.whole_log() for customer in crowd]
    refunds = [line.split() for worker in fleet for line in worker.printed("REFUND")]
    return _facts(crowd, logs, refunds), _faults(crowd, logs, refunds)


async def _busy_moment(worker, chance):
    """Counted in the worker's own steps, so that a slow machine gets the same test as a quick one."""
    steps = len(worker.lines) + chance.randint(1, 60)
    await until(lambda: len(worker.lines) >= steps, PATIENCE)
    await asyncio.sleep(chance.uniform(0, 0.1))


def _calls(logs, kind):
    return [event["data"]["tool_calls"][0] for log in logs for event in log if event["kind"] == kind]


def _facts(crowd, logs, refunds):
    return {
        "messages acknowledged": sum(len(customer.acknowledged) for customer in crowd),
        "turns": sum(event["kind"] == "status" for log in logs for event in log),
        "refunds run": len(refunds),
        "refunds cut short": sum(call["result"]["status"] == "unknown" for call in _calls(logs, "tool")),
    }


def _faults(crowd, logs, refunds):
    intents = {call["idempotency_key"] for call in _calls(logs, "tool_started")}
    faults = Counter(
        {
            "refunds run twice": len(refunds) - len({order for order, _ in refunds}),
            "refunds with no stored intent": sum(key not in intents for _, key in refunds),
        }
    )
    for customer, log in zip(crowd, logs, strict=True):
        stored = [event for event in log if event["source"] == "customer"]
        visible = [event for event in log if event["source"] != "system"]
        faults["messages lost"] += sum(message not in stored for message in customer.acknowledged)
        faults["messages stored twice"] += len(stored) - len(set(texts(stored)))
        faults["logs out of order"] += [event["offset"] for event in log] != list(range(len(log)))
        faults["readers shown another order"] += customer.seen != visible
        faults.update(_turn_faults(visible))
    return faults


def _turn_faults(events):
    """Each turn must end in one reply, which names its last message and starts with its fragments."""
    faults, turn = Counter({"turns wrongly answered": 0}), []
    for event in events:
        turn.append(event)
        if event["kind"] == "status":
            asked = texts(e for e in turn if e["source"] == "customer")
            replies = texts(e for e in turn if e["source"] == "ai_agent")
            released = "".join(e["data"]["text"] for e in turn if e["kind"] == "fragment")
            faults["turns wrongly answered"] += not (
                outcome(turn) == "delivered"
                and asked
                and f"up to {asked[-1].split()[1]}." in replies[-1]
                and "".join(replies).startswith(released)
            )
            turn = []
    faults["messages left unanswered"] = len(texts(turn))
    return faults
