"""A server on a loopback port in this process, and a client for it."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager, suppress

import httpx

KEY = "an-operator-key-for-the-tests"
PATIENCE = 30


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def until(condition, patience=PATIENCE):
    """The first true value of a function, sync or async. A server that is not up yet counts as false."""
    async with asyncio.timeout(patience):
        while True:
            with suppress(httpx.TransportError):
                value = condition()
                if value := await value if asyncio.iscoroutine(value) else value:
                    return value
            await asyncio.sleep(0.02)


class Api(httpx.AsyncClient):
    """Sends the operator key unless told otherwise."""

    def __init__(self, base_url, **options):
        super().__init__(base_url=base_url, headers=bearer(KEY), timeout=PATIENCE, **options)

    async def json(self, path, **query):
        return (await self.get(path, params=query)).raise_for_status().json()

    async def is_healthy(self):
        return (await self.get("/health")).status_code == 200

    async def chat(self, **details):
        created = await self.post("/sessions", json={"agent_id": "ada", **details})
        return Chat(self, created.raise_for_status().json())


class Chat:
    """A session as the customer's browser has it."""

    def __init__(self, api, session):
        self.api = api
        self.session = session
        self.id = session["id"]
        self.path = f"/sessions/{self.id}"
        self.events_path = f"{self.path}/events"
        self.headers = bearer(session["token"])

    async def post(self, text, key=None, **more):
        headers = self.headers | ({"Idempotency-Key": key} if key else {})
        return await self.api.post(self.events_path, json={"message": text, **more}, headers=headers)

    async def get(self, **query):
        return await self.api.get(
            self.events_path, params={"wait_for_data": 0, **query}, headers=self.headers
        )

    async def events(self, **query):
        return (await self.get(**query)).raise_for_status().json()

    async def all_events(self):
        """As the operator sees them."""
        return await self.api.json(self.events_path, wait_for_data=0, fragments=True)

    async def turn_from(self, offset, **query):
        events = []
        async with asyncio.timeout(PATIENCE):
            while not any(event["kind"] == "status" for event in events):
                events += await self.events(min_offset=offset, wait_for_data=5, **query)
                offset = events[-1]["offset"] + 1 if events else offset
        return events

    async def ask(self, text, **more):
        """The events from after the message to the end of its turn."""
        asked = (await self.post(text, **more)).raise_for_status().json()
        return await self.turn_from(asked["offset"] + 1)

    @asynccontextmanager
    async def stream(self, headers=None, **query):
        async def events(response):
            async for line in response.aiter_lines():
                if line.startswith("id: "):
                    last_id = int(line.removeprefix("id: "))
                elif line.startswith("data: "):
                    event = json.loads(line.removeprefix("data: "))
                    assert event["offset"] == last_id
                    yield event

        request = {"params": {"sse": True, **query}, "headers": self.headers | (headers or {})}
        async with self.api.stream("GET", self.events_path, **request) as response:
            assert response.raise_for_status().headers["content-type"].startswith("text/event-stream")
            yield events(response)


def texts(events):
    return [event["data"]["message"] for event in events if event["kind"] == "message"]


def kinds(events):
    return [event["kind"] for event in events]


def outcome(events):
    return events[-1]["data"]["data"]["outcome"]


@asynccontextmanager
async def served(server, **options):
    port = free_port()
    serving = asyncio.create_task(server.serve(**{"port": port, "operator_key": KEY, **options}))

    async def is_up():
        return serving.result() if serving.done() else await api.is_healthy()

    try:
        async with Api(f"http://127.0.0.1:{port}") as api:
            await until(is_up)
            api.server = server
            yield api
    finally:
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving
