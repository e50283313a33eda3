import asyncio
import json
import socket
from contextlib import AsyncExitStack, suppress

import pytest

from saywell_plugins.http.keys import Keys
from tests.support.http import KEY, Chat, outcome, texts, until
from tests.support.http_shop import held


async def connect(api):
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    small.connect(("127.0.0.1", api.base_url.port))
    return await asyncio.open_connection(sock=small)


async def all_that_comes(reader):
    received = b""
    with suppress(ConnectionError):
        while chunk := await asyncio.wait_for(reader.read(2**16), 20):
            received += chunk
    return received


def head(method, path, token=KEY, **headers):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {token}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def answers(status, request):
    async def check():
        return (await request()).status_code == status

    return check


async def new_chat(api):
    """With no request, since on a busy machine any may outlast a short `client_timeout`."""
    session = await api.server.agents[0].create_session()
    return Chat(api, {"id": session.id, "token": Keys(KEY).token_for(session.id)})


async def test_the_longest_message_fits_however_it_is_escaped(serve):
    chat = await (await serve()).chat()
    longest = json.dumps({"message": "😀" * 32_000})
    assert (await chat.api.post(chat.events_path, content=longest)).status_code == 201
    too_long = await chat.post("x" * 32_001)
    assert (too_long.status_code, "32,000" in too_long.text) == (413, True)


async def test_a_long_body_is_refused_with_or_without_a_length(serve):
    async def chunks():
        for _ in range(3):
            yield b" " * 500

    api = await serve(max_body=1_000)
    for content in (b" " * 1_001, chunks()):
        assert (await api.post("/sessions", content=content)).status_code == 413


@pytest.mark.parametrize(
    ("body", "status", "told"),
    [
        (b"", 400, "not JSON"),
        (b"\xff{", 400, "not JSON"),
        (b"[]", 422, "JSON object"),
        (b"{}", 422, "agent_id"),
        (b'{"agent_id": 7}', 422, "expected text"),
        (b'{"agent_id": "ada", "titel": "x"}', 422, "titel"),
        (b'{"agent_id": "adda"}', 404, "did you mean 'ada'"),
        (b'{"agent_id": "ada", "locale": "French!"}', 422, "not a locale"),
        (b'{"agent_id": "ada", "metadata": [1]}', 422, "metadata"),
        pytest.param(
            b'{"agent_id": "ada", "metadata": {"a": %b}}' % (b"[" * 31 + b"]" * 31), 422, "32", id="deep"
        ),
        pytest.param(b"[" * 100_000, 422, "nested", id="deeper"),
    ],
)
async def test_a_bad_body_is_told_what_is_wrong(serve, body, status, told):
    response = await (await serve()).post("/sessions", content=body)
    assert (response.status_code, told in response.json()["detail"]) == (status, True)


async def test_a_customer_whom_no_route_could_erase_is_refused(serve):
    response = await (await serve()).post("/customers", json={"name": "Kim", "id": "c-7\n"})
    assert (response.status_code, "line break" in response.text) == (422, True)


@pytest.mark.parametrize("cut", [0, 20, -5], ids=["whole", "cut in the head", "cut in the body"])
async def test_an_offer_to_upgrade_is_declined_and_the_body_is_kept(serve, cut, caplog):
    api = await serve()
    body = b'{"agent_id": "ada"}'
    reader, writer = await connect(api)
    for connection in ("Upgrade, HTTP2-Settings", "Upgrade, close"):
        sent = (
            head("POST", "/sessions", connection=connection, upgrade="h2c", content_length=len(body)) + body
        )
        writer.write(sent[:cut])
        assert await api.is_healthy()
        writer.write(sent[cut:])
        assert (await reader.readuntil(b'"consumption_offsets":{}}')).startswith(b"HTTP/1.1 201")
    writer.close()
    assert len(await api.json("/sessions")) == 2
    assert not caplog.text


async def test_a_tunnel_is_refused(serve):
    reader, writer = await connect(await serve())
    writer.write(head("CONNECT", "/health"))
    assert (await all_that_comes(reader)).startswith(b"HTTP/1.1 400")
    writer.close()


async def test_a_bad_query_is_told_what_is_wrong(serve):
    chat = await (await serve()).chat()
    for name, value in [("min_offset", -1), ("min_offset", "x"), ("wait_for_data", "NaN"), ("limit", 1_001)]:
        response = await chat.get(**{name: value})
        assert (response.status_code, name in response.text) == (422, True)


async def test_a_wait_is_cut_to_the_limit(serve):
    chat = await (await serve(max_wait=0.05)).chat()
    assert await chat.events(wait_for_data=10**9) == []


async def test_the_rate_is_limited_for_each_session_token(serve):
    api = await serve(messages_a_minute=2, requests_a_minute=4)
    chat, other = await api.chat(), await api.chat()
    *allowed, refused = [await chat.post(text) for text in "abc"]
    assert [response.status_code for response in allowed] == [201, 201]
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "30")
    assert [(await chat.get()).status_code for _ in range(2)] == [200, 429]
    assert (await other.post("a")).status_code == 201
    assert texts(await api.json(chat.events_path, source="customer")) == ["a", "b"]


async def test_turns_in_flight_are_limited_even_in_a_burst(serve):
    model = held()
    api = await serve(model, max_turns=3)
    chats = [await api.chat() for _ in range(8)]
    statuses = [response.status_code for response in await asyncio.gather(*(c.post("Hi") for c in chats))]
    assert set(statuses) == {201, 429}
    assert statuses.count(201) <= 3
    refused = chats[statuses.index(429)]
    assert await refused.events() == []
    model.gate.set()
    await api.server.idle()
    assert outcome(await refused.ask("Hi")) == "delivered"


async def test_readers_are_limited_for_each_session_and_in_all(serve):
    api = await serve(max_readers=3, max_readers_a_session=2)
    chat, other = await api.chat(), await api.chat()
    async with AsyncExitStack() as streams:
        for _ in range(2):
            await streams.enter_async_context(chat.stream())
        assert [(await c.get()).status_code for c in (chat, other)] == [429, 200]
        await streams.enter_async_context(other.stream())
        assert (await other.get()).status_code == 429
    await until(answers(200, chat.get), patience=10)


async def test_a_client_that_leaves_a_long_poll_gives_up_its_seat(serve):
    api = await serve(max_readers=1)
    chat = await api.chat()
    _, writer = await connect(api)
    writer.write(head("GET", f"{chat.events_path}?wait_for_data=60"))
    await until(answers(429, chat.get))
    writer.close()
    await until(answers(200, chat.get), patience=10)


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET /health HTTP/1.1\r\nHost:", head("POST", "/sessions", content_length=50) + b"{"],
    ids=["nothing", "half a head", "half a body"],
)
async def test_a_request_that_stalls_is_408(serve, sent, caplog):
    api = await serve(client_timeout=0.3)
    reader, writer = await connect(api)
    writer.write(sent)
    assert (await all_that_comes(reader)).startswith(b"HTTP/1.1 408")
    writer.close()
    await until(api.is_healthy)
    assert "ERROR" not in caplog.text


async def test_a_wait_may_outlast_the_client_timeout(serve):
    chat = await new_chat(await serve(client_timeout=0.3))
    await until(answers(200, lambda: chat.get(wait_for_data=0.6)))


async def test_a_head_that_does_not_end_is_431(serve):
    reader, writer = await connect(await serve())
    writer.write(b"GET /health HTTP/1.1\r\nPadding: " + b"x" * 2**16)
    assert (await all_that_comes(reader)).startswith(b"HTTP/1.1 431")
    writer.close()


async def test_a_client_that_stops_reading_is_cut_off_and_can_resume(serve):
    api = await serve(client_timeout=0.5, max_readers_a_session=1)
    chat, other = await api.chat(), await api.chat()
    session = await api.server.get_session(chat.id)
    said = [await session.say("😀" * 32_000) for _ in range(40)]  # More than the system's buffers hold.
    reader, writer = await connect(api)
    writer.write(head("GET", f"{chat.events_path}?sse=true&wait_for_data=60", chat.session["token"]))
    assert (await reader.readline()).startswith(b"HTTP/1.1 200")

    assert outcome(await other.ask("Hi")) == "delivered"
    await until(answers(200, lambda: chat.get(min_offset=100)), patience=20)
    complete = (await all_that_comes(reader)).split(b"\n\n")[1:-1]
    writer.close()
    assert len(complete) < len(said)
    last = said[len(complete) - 1].offset if complete else 0
    async with chat.stream({"Last-Event-ID": str(last)}, wait_for_data=0) as events:
        assert [event["offset"] async for event in events] == [m.offset for m in said[len(complete) :]]
