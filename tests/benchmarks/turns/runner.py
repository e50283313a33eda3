"""Starts workers and measures them from outside."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from os.path import commonprefix

import httpx
import psutil

from tests.benchmarks.turns import workload
from tests.support.http import bearer, free_port
from tests.support.wire import KEY

TURNS = len(workload.conversation(0))
_sessions = count()


class Worker:
    def __init__(self, wire, home, engine="saywell", scale=1, review=True, governed=False):
        self.job = {
            "engine": engine,
            "scale": scale,
            "review": review,
            "governed": governed,
            "home": str(home),
            "base_url": wire.base_url("openai"),
            "key": KEY,
            "port": free_port(),
        }
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{self.job['port']}", headers=bearer(KEY), timeout=600
        )

    def __enter__(self):
        command = [sys.executable, "-m", "tests.benchmarks.turns.worker", json.dumps(self.job)]
        self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        while self.job["engine"] == "http" and self.process.poll() is None:
            with suppress(httpx.TransportError):
                self.client.get("/health")
                break
            time.sleep(0.1)
        return self

    def __exit__(self, *_):
        self.client.close()
        if self.job["engine"] == "http":
            self.process.terminate()
        self.process.communicate()

    @property
    def cpu(self):
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self):
        return self.process.memory_info().rss / 1e6

    def converse(self, turns=TURNS):
        number = next(_sessions)
        if self.job["engine"] == "http":
            replies = self._over_http(workload.conversation(number)[:turns])
        else:
            print(number, turns, file=self.process.stdin, flush=True)
            replies = json.loads(self.process.stdout.readline())
        assert len(replies) == turns and all("Thanks for asking" in reply for reply in replies), replies

    def _over_http(self, messages):
        events = f"/sessions/{self.client.post('/sessions', json={'agent_id': 'ada'}).json()['id']}/events"
        replies = []
        for message in messages:
            offset = self.client.post(events, json={"message": message}).json()["offset"]
            read = self.client.get(
                events, params={"min_offset": offset + 1, "kinds": "message,status"}
            ).json()
            assert read[-1]["kind"] == "status"
            replies.append(read[0]["data"]["message"])
        return replies


def prompt_costs(worker, wire, sessions=4):
    """A later session's calls, KB and billed KB a turn. A prefix already sent is billed a tenth."""
    wire.take_requests()
    for _ in range(sessions):
        worker.converse()
    sent = list(map(_prompt, wire.take_requests()))
    for _ in range(sessions):
        worker.converse()
    prompts, billed = list(map(_prompt, wire.take_requests())), 0
    for prompt in prompts:
        cached = max(len(commonprefix([prompt, earlier])) for earlier in sent)  # noqa: RUF071
        billed += len(prompt) - 0.9 * cached
        sent.append(prompt)
    turns = sessions * TURNS
    return len(prompts) / turns, sum(map(len, prompts)) / turns / 1000, billed / turns / 1000


def _prompt(request):
    """All that the model reads, in the order in which providers cache it. Each model has its own cache."""
    body = request.body
    calls = [
        item["name"] + item["arguments"] for item in body["input"] if item.get("type") == "function_call"
    ]
    fixed = [json.dumps(part, separators=(",", ":")) for part in (body.get("tools"), request.schema) if part]
    return "".join([body["model"], *fixed, request.text, *calls]).encode()
