"""Each feature through the SDK, HTTP and the command line, at a usual size and at ten times that.

    python -m tests.benchmarks.features

The usual size is 400 responses, a session of 60 turns, 100 sessions and a tool result of 25 KB. The model is
scripted. Times are CPU; "stall" is the longest that the event loop was kept from other work.
"""

import asyncio
import csv
import inspect
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import saywell as p
from saywell.testing import ScriptedModel, call
from tests.benchmarks.turns import workload
from tests.support.http import served

QUESTION = "How do returns work?"


class Stopwatch:
    def __init__(self):
        self.results = {}

    async def time(self, name, work, repeats=1):
        async def tick():
            nonlocal stall
            while True:
                before = perf_counter()
                await asyncio.sleep(0.005)
                stall = max(stall, perf_counter() - before - 0.005)

        stall, ticker = 0.0, asyncio.create_task(tick())
        await asyncio.sleep(0)
        began = _cpu()
        for _ in range(repeats):
            result = work()
            result = await result if inspect.isawaitable(result) else result
        spent = (_cpu() - began) / repeats
        await asyncio.sleep(0.006)
        ticker.cancel()
        self.results[name] = (spent * 1000, stall * 1000)
        return result


def _cpu():
    return process_time() + sum(os.times()[2:4])


def write_project(folder, size):
    rows = [r for n, topic in enumerate(workload.topics(2 * size), 1) for r in workload.responses(topic, n)]
    with (folder / "responses.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("id", "template", "exact"), *((f"r{n}", text, "yes") for n, (text, _) in enumerate(rows))]
        )
    (folder / "agent.yaml").write_text("name: Ada\ninstructions: Help.\nresponses: [responses.csv]\n")


async def measure(folder, size):
    def write(request):
        is_due = request.question == "List my orders" and len(request.messages) == 1
        return call("list_orders") if is_due else "Order A100007 cost $7.50, and returns are free."

    async def list_orders():
        return [
            {"id": f"A{100_000 + n}", "total": f"${n}.50", "state": "sent", "to": "Leeds"}
            for n in range(400 * size)
        ]

    async def turn(text, session=None):
        reply = await (session or await agent.create_session(customer)).send(text)
        assert reply.outcome == "delivered", reply.error
        await server.idle()
        return reply

    async def edit():
        await agent.update_canned_response("r1", template="A new text.")
        await turn(QUESTION)

    write_project(folder, size)
    watch = Stopwatch()
    async with p.Server(models={"*": ScriptedModel(write)}, home=folder / ".saywell") as server:
        agent = await server.create_agent("Ada", "Help.", message_review=True)
        customer = await server.create_customer("Jo")
        await agent.create_policy("List orders when asked", tools=[list_orders])
        await watch.time("SDK: load the sheet", lambda: agent.load_responses(folder / "responses.csv"))
        await watch.time("SDK: embed and index it", agent.prepare)
        long = await agent.create_session(customer)
        for number in range(60 * size):
            reply = await turn(f"{QUESTION} I ask about parcel {number}.", long)
        await watch.time("SDK: a turn in a new session", lambda: turn(QUESTION), 100 * size)
        await watch.time("SDK: a turn in the long session", lambda: turn(QUESTION, long), 20)
        await watch.time("SDK: a turn with the large result", lambda: turn("List my orders"))
        await watch.time("SDK: an edit, then a turn", edit)
        await watch.time("SDK: shortlist", lambda: agent.shortlist(QUESTION), 20)
        await watch.time("SDK: review", lambda: agent.review("It costs $5."), 20)
        await watch.time("SDK: the long session's events", long.events)
        turn_id, shown = reply.report.turn_id, reply.report.shortlist().shown[0].id
        report = await watch.time("SDK: a past report", lambda: server.get_report(turn_id))
        await watch.time("SDK: its JSON, with every fate", report.to_json)
        await watch.time(
            "SDK: 100 replies that used a response", lambda: server.find_records(response_id=shown)
        )
        async with served(server) as api:
            paths = {
                "100 sessions": "/sessions",
                "the long session's events": f"/sessions/{long.id}/events",
                "a report": f"/turns/{turn_id}",
                "search its fates": f"/turns/{turn_id}/fates?q=returns",
                "search the catalogue": "/agents/ada/responses?q=returns",
            }
            for name, path in paths.items():
                await watch.time(f"HTTP: {name}", lambda path=path: api.get(path), 3)
        commands = {
            "chat, to the first reply": ["chat", "--model", "catalogue"],
            "explain a message": ["explain", QUESTION],
            "explain a past turn": ["explain", "--turn", turn_id],
            "audit a response": ["audit", "--response", shown],
            "check": ["check"],
            "export": ["export", "responses.csv", "exported.xlsx"],
        }
        for name, arguments in commands.items():
            await watch.time(
                f"CLI: {name}", lambda arguments=arguments: asyncio.to_thread(run, arguments, folder)
            )
        await watch.time("SDK: erase the customer", lambda: server.erase_customer(customer))
    return watch.results


def run(arguments, folder):
    command = [Path(sys.executable).with_name("saywell"), *arguments]
    subprocess.run(command, cwd=folder, input=QUESTION, text=True, capture_output=True, check=True)


def main():
    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        results = [asyncio.run(measure(Path(folder), size)) for folder, size in ((usual, 1), (large, 10))]
    print(f"{'':42}{'usual ms':>10}{'10x ms':>10}{'ratio':>8}{'10x stall':>11}")
    for name, (small, _) in results[0].items():
        big, stall = results[1][name]
        print(f"{name:42}{small:10.1f}{big:10.1f}{big / small:8.1f}{stall:11.0f}")


if __name__ == "__main__":
    main()
