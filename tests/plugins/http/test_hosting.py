import asyncio
import re
import webbrowser
from contextlib import suppress

import httpx
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

import saywell as p
from saywell.testing import ScriptedModel
from tests.support.http import KEY, Api, Chat, outcome, served, texts, until
from tests.support.http_shop import held


async def leave_unanswered(open_server, store):
    """A session whose server went away in the middle of a turn."""
    model = held()

    async def run():
        async with p.Server(models={"*": model}, store=store) as server:
            await (await (await server.create_agent("Ada", "Help.")).create_session()).post("Hi")

    closing = asyncio.create_task(run())
    await until(lambda: model.requests)
    closing.cancel()
    with suppress(asyncio.CancelledError):
        await closing
    server = await open_server(ScriptedModel(["Sorry for the wait."]), store=store)
    await server.create_agent("Ada", "Help.")
    return server


async def test_mounted_under_a_prefix_inside_serving(open_server, tmp_path):
    server = await leave_unanswered(open_server, f"sqlite:///{tmp_path}/s.db")
    site = Starlette(routes=[Mount("/support", await server.app(operator_key=KEY))])
    async with Api("http://shop.example/support", transport=httpx.ASGITransport(site)) as api:
        chat = Chat(api, (await api.json("/sessions"))[0])
        assert await chat.events(min_offset=1, wait_for_data=0.1) == []
        async with server.serving():
            assert texts(await chat.turn_from(1)) == ["Sorry for the wait."]
        assert (await api.json("/openapi.json"))["servers"] == [{"url": "/support"}]
        console = await api.get("/", follow_redirects=True)
        assert (console.status_code, console.url.path) == (200, "/support/console/")


async def test_an_app_that_gets_lifespan_events_serves_by_itself(open_server, tmp_path):
    server = await leave_unanswered(open_server, f"sqlite:///{tmp_path}/s.db")
    app = await server.app(operator_key=KEY)
    async with app.router.lifespan_context(app):
        (session,) = await server.list_sessions()
        assert (await session.events(1, wait=20))[0].text == "Sorry for the wait."


async def test_port_zero_prints_the_address_and_opens_the_console(open_server, capsys, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    server = await open_server()
    serving = asyncio.create_task(server.serve(port=0, open_browser=True, operator_key=f"{KEY}&#"))
    await until(lambda: opened)
    printed = capsys.readouterr().err
    (address,) = re.findall(r"http://127\.0\.0\.1:\d+/console/", printed)
    assert opened == [f"{address}#key={KEY}%26%23"]
    assert KEY not in printed
    async with httpx.AsyncClient() as client:
        assert (await client.get(address)).status_code == 200
        serving.cancel()
        with pytest.raises(asyncio.CancelledError):
            await serving
        with pytest.raises(httpx.TransportError):
            await client.get(address)


async def test_a_turn_that_outlasts_the_grace_does_not_hold_up_its_readers(open_server):
    model = held()
    server = await open_server(model)
    await server.create_agent("Ada", "Help.")
    async with served(server, grace=0.05) as api:
        chat = await api.chat()
        await chat.post("Hi")
        reader, writer = await asyncio.open_connection("127.0.0.1", api.base_url.port)
        request = (
            f"GET {chat.events_path}?sse=true HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n\r\n"
        )
        writer.write(request.encode())
        await reader.readline()
    assert (await reader.read()).endswith(b"\r\n0\r\n\r\n")
    assert server.turns_in_flight == 1
    writer.close()
    model.gate.set()


async def test_a_port_in_use_is_one_clear_error_unless_it_is_shared(serve):
    api = await serve()
    with pytest.raises(p.ConfigurationError, match=rf"Cannot listen on 127\.0\.0\.1:{api.base_url.port}"):
        await api.server.serve(port=api.base_url.port)

    first = await serve(reuse_port=True)
    second = asyncio.create_task(
        first.server.serve(port=first.base_url.port, reuse_port=True, operator_key=KEY)
    )
    assert outcome(await (await first.chat()).ask("Hi")) == "delivered"
    second.cancel()
    with pytest.raises(asyncio.CancelledError):
        await second


@pytest.mark.parametrize(
    "options",
    [
        {"prot": 1},
        {"port": "80"},
        {"port": 70_000},
        {"max_message": 32_001},
        {"allowed_origins": ["https://shop.example/"]},
    ],
)
async def test_options_are_strict(open_server, options):
    with pytest.raises(p.ConfigurationError, match=r"prot|port|max_message|no origin"):
        await (await open_server()).app(**options)


async def test_options_can_be_settings_of_the_server(serve):
    chat = await (await serve(server={"settings": {"http": {"max_message": 5}}})).chat()
    assert (await chat.post("Too long")).status_code == 413
