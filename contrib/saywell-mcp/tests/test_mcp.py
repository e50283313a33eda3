import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from mcp import types

import saywell as p
from saywell.testing import ScriptedModel, call, reject
from saywell_mcp import connect
from saywell_mcp.connection import Connection

COMMAND = [sys.executable, str(Path(__file__).with_name("shop_server.py"))]
CONTEXT = p.ToolContext(
    agent_id="ada", session_id="s", customer=p.Customer(id="c"), variables={}, idempotency_key="k"
)


@contextmanager
def serving(port=0):
    with socket.create_server(("127.0.0.1", port)) as free:
        host, port = free.getsockname()
    with subprocess.Popen([*COMMAND, str(port)]) as server:
        for _ in range(600):
            with suppress(OSError), socket.create_connection((host, port)):
                break
            time.sleep(0.1)
        try:
            yield f"http://{host}:{port}/mcp"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


async def run(tool, **arguments):
    return await tool.run(CONTEXT, tool.parse(arguments))


async def turn(model, tools):
    async with p.Server(models={"*": model}, store="memory") as server:
        agent = await server.create_agent("Ada", "Help with orders.")
        await agent.create_policy("Help with an order", tools=list(tools.values()))
        return await (await agent.create_session()).send("Refund order 7")


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_results_and_errors(transport, request):
    async with connect(COMMAND if transport == "stdio" else request.getfixturevalue("url")) as shop:
        assert shop["find_order"].description == "Where an order is."
        found = await run(shop["find_order"], order_id=7, language=None)
        assert found == p.ToolResult({"state": "in transit", "language": "en"})
        assert (await run(shop["refund"], order_id=7)).data == {"key": "k", "customer": "c"}
        assert (await run(shop["label.print"])).data == "Here it is.\n(image left out)"
        for order_id, reason in ((404, "no such order"), (500, "database is down")):
            result = await run(shop["find_order"], order_id=order_id)
            assert result.failed and reason in result.data
    assert (await run(shop["find_order"], order_id=7)).failed


async def test_in_a_turn_bad_arguments_are_refused_and_only_changes_are_reviewed(url):
    steps = [call("find_order", order_id="seven"), call("find_order", order_id=7), call("refund", order_id=7)]
    model = ScriptedModel([*steps, "I can't refund it yet."], tool_reviews=[reject("It is in transit.")])
    async with connect(url) as shop:
        reply = await turn(model, shop)

    assert [(run.name, run.status) for run in reply.report.tools if run.status == "succeeded"] == [
        ("find_order", "succeeded")
    ]
    assert "order_id: 'seven' is not of type 'integer'" in reply.report.tools[0].error
    assert len(model.on("review.tools")) == 1


async def test_the_user_has_the_last_word_on_what_is_consequential(url):
    async with connect(url) as shop:
        assert [name for name, tool in shop.items() if not tool.consequential] == ["find_order"]
    async with connect(url, read_only=["label.print"], consequential=["find_order"], prefix="shop_") as shop:
        assert [tool.name for tool in shop.values() if not tool.consequential] == ["shop_label_print"]


async def test_headers_are_sent(url):
    async with connect(url, headers={"x-key": "opens"}) as shop:
        assert (await run(shop["secrets"])).data == "opens"


async def test_a_crash_leaves_the_outcome_unknown_and_the_command_starts_again_without_our_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    async with connect(COMMAND, env={"SHOP_KEY": "theirs"}) as shop:
        reply = await turn(ScriptedModel([call("crash"), "I can't confirm that yet."]), shop)
        variables = (await run(shop["secrets"])).data.split()
    assert [run.status for run in reply.report.tools] == ["unknown"]
    assert "SHOP_KEY" in variables
    assert "OPENAI_API_KEY" not in variables


async def test_a_server_that_goes_down_fails_its_calls_until_it_is_back():
    with serving() as url:
        async with connect(url, read_only=["crash"]) as shop:
            assert (await run(shop["crash"])).failed
            assert await run(shop["refund"], order_id=7) == p.ToolResult(
                "The tool could not be reached.", failed=True
            )
            with serving(urlsplit(url).port):
                assert not (await run(shop["refund"], order_id=7)).failed


async def test_the_applications_own_errors_come_out_unwrapped(url):
    with pytest.raises(p.ConfigurationError, match="did you mean 'refund'"):
        async with connect(url) as shop:
            shop["refunds"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"server": "python server.py"}, "a command as a list"),
        ({"server": []}, "a command as a list"),
        ({"server": ["no-such-program"]}, r"no-such-program gave no usable answer \(FileNotFoundError\)"),
        ({"server": [sys.executable, "-c", "pass"]}, "check the command"),
        ({"server": [sys.executable, "-c", "import sys; sys.stdin.read()"], "timeout": 0.3}, "TimeoutError"),
        ({"env": {"A": "b"}}, "`env` with its command"),
        ({"read_only": "refund"}, "add brackets"),
        ({"consequential": ["find_orders"]}, "did you mean 'find_order'"),
        ({"read_only": ["refund"], "consequential": ["refund"]}, "choose one"),
    ],
)
async def test_bad_set_up_gets_one_sentence(url, options, complaint):
    with pytest.raises(p.SaywellError, match=complaint):
        async with connect(**{"server": url, **options}):
            pass


async def test_a_server_that_is_down_is_named_without_its_key():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(p.SaywellError, match="check its URL") as raised:
            async with connect(f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/mcp?key=secret"):
                pass
    assert "secret" not in str(raised.value)


async def test_awkward_names_and_schemas(url, monkeypatch):
    schemas = {
        "a.b": {"properties": {"note": {"type": ["string", "null"]}, "day": {"format": "date"}}},
        "a_b": {"properties": {"order": {"$ref": f"{url}/order.json"}}},
        "x" * 100: {},
        "invalid": {"properties": 7},
    }

    async def list_tools(self):
        return [types.Tool(name=name, input_schema={"type": "object", **s}) for name, s in schemas.items()]

    monkeypatch.setattr(Connection, "list_tools", list_tools)
    monkeypatch.setattr("urllib.request.urlopen", lambda *_: pytest.fail("A schema was fetched."))
    with pytest.warns(p.SaywellWarning, match="'invalid' is left out"):
        async with connect(url) as tools:
            names = [tool.name for tool in tools.values()]
    assert [len(name) for name in names] == [12, 3, 64]
    assert tools["a.b"].parse({"note": None}) == {"note": None}
    with pytest.raises(p.InvalidInputError, match="day: 'soon' is not a 'date'"):
        tools["a.b"].parse({"day": "soon"})
    with pytest.raises(p.InvalidInputError, match="cannot be checked"):
        tools["a_b"].parse({"order": {}})
