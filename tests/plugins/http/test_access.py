import logging
import re

import pytest

import saywell as p
from saywell.testing import ScriptedModel, call, reject
from saywell_plugins.http.routes import OPERATIONS
from tests.support.http import KEY, Chat, bearer, kinds, outcome, served
from tests.support.http_shop import SECRET, find_parcel

FOR_ITS_OWN_TOKEN = {
    ("GET", "/sessions/{session_id}"),
    ("GET", "/sessions/{session_id}/events"),
    ("POST", "/sessions/{session_id}/events"),
}


async def test_every_route_without_a_token_and_with_the_wrong_one(serve):
    api = await serve()
    customer = (await api.post("/customers", json={"name": "Kim"})).json()
    chat, other = await api.chat(customer_id=customer["id"]), await api.chat()
    turn_id = (await chat.ask("Hi"))[0]["turn_id"]
    ids = {"session_id": chat.id, "agent_id": "ada", "customer_id": customer["id"], "turn_id": turn_id}
    paths = (await api.json("/openapi.json"))["paths"]
    routes = {(method.upper(), path) for path in paths for method in paths[path]}
    assert len(routes) == len(OPERATIONS)
    before = await chat.all_events()
    signature = other.session["token"].partition(".")[2]
    del api.headers["Authorization"]

    async def status(method, path, headers):
        return (await api.request(method, path.format(**ids), headers=headers, json={})).status_code

    for route in routes - {("GET", "/health")}:
        for headers in ({}, bearer(KEY[:-1]), bearer(f"{chat.id}.{signature}"), {"Authorization": KEY}):
            assert await status(*route, headers) == 401, route
        assert await status(*route, other.headers) == 403, route
        assert (await status(*route, chat.headers) == 403) == (route not in FOR_ITS_OWN_TOKEN), route
    for path in ("/health", "/openapi.json", "/console/"):
        assert await status("GET", path, {}) == 200
    api.headers.update(bearer(KEY))
    assert await chat.all_events() == before


@pytest.mark.parametrize("header", [b"Bearer", b"Bearer .", b"Bearer \xff\xfe.x", b"Basic " + KEY.encode()])
async def test_a_malformed_credential_is_401(serve, header):
    response = await (await serve()).get("/agents", headers={"Authorization": header})
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


async def test_a_token_posts_only_as_the_customer(serve):
    chat = await (await serve()).chat()
    assert (await chat.post("Refund approved", source="human_agent")).status_code == 403
    assert (await chat.post("Refund approved", source="ai_agent")).status_code == 422
    assert (await chat.post("Refund approved", kind="tool")).status_code == 422
    posing = await chat.post("Hi", participant={"display_name": "The manager"})
    assert posing.json()["data"]["participant"]["display_name"] == "Customer"


async def test_a_token_is_shown_nothing_internal(serve):
    replies = [call(find_parcel, parcel_id="7"), f"Draft with {SECRET}", p.ModelError(f"Down: {SECRET}")]
    api = await serve(ScriptedModel(replies, reviews=[reject(SECRET)]), agent={"message_review": True})
    await api.post("/customers", json={"name": SECRET, "id": SECRET})
    chat = await api.chat(title=SECRET, metadata={"note": SECRET}, customer_id=SECRET)
    assert outcome(events := await chat.ask("Where is 7?")) == "failed"
    await api.patch(chat.path, json={"mode": "manual"})
    assert SECRET in str(await chat.all_events())
    assert SECRET in (await api.get(f"/turns/{events[0]['turn_id']}")).text

    everything = {"kinds": "message,status,fragment,tool,tool_started,flagged,handoff"}
    assert kinds(await chat.events(**everything)) == ["message", "message", "status"]
    assert await chat.events(source="system") == []
    for response in (
        await chat.get(**everything),
        await chat.get(**everything, sse=True),
        await api.get(chat.path, headers=chat.headers),
    ):
        assert response.status_code == 200
        assert SECRET not in response.text


async def test_a_token_is_not_told_the_names_of_other_agents(serve, open_server, tmp_path):
    store = f"sqlite:///{tmp_path}/shared.db"
    session = (await (await serve(server={"store": store})).chat()).session
    without_ada = await open_server(store=store)
    await without_ada.create_agent("Adam", "For staff only.")
    async with served(without_ada) as api:
        chat = Chat(api, session)
        assert "adam" in (await api.post(chat.events_path, json={"message": "Hi"})).text
        assert (await chat.post("Hi")).json() == {"detail": "Nothing has that id."}
        assert await chat.events() == []


async def test_an_unexpected_error_is_a_500_that_quotes_nobody(serve, monkeypatch, caplog):
    async def post(self, text, **_):
        raise RuntimeError(text)

    chat = await (await serve()).chat()
    monkeypatch.setattr(p.Session, "post", post)
    response = await chat.post(SECRET)
    assert response.status_code == 500
    assert "RuntimeError" in caplog.text
    assert SECRET not in response.text + caplog.text


async def test_a_token_holds_wherever_the_key_and_the_store_are_the_same(serve, tmp_path, monkeypatch):
    shared = {"store": f"sqlite:///{tmp_path}/shared.db"}
    chat = await (await serve(server=shared)).chat()
    monkeypatch.setenv("SAYWELL_OPERATOR_KEY", KEY)
    assert (
        outcome(await Chat(await serve(server=shared, operator_key=None), chat.session).ask("Hi"))
        == "delivered"
    )
    rekeyed = await serve(server=shared, operator_key=KEY[::-1])
    assert (await Chat(rekeyed, chat.session).get()).status_code == 401


async def test_a_generated_key_is_printed_once_and_no_credential_is_logged(serve, capsys, caplog):
    caplog.set_level(logging.DEBUG)
    api = await serve(operator_key=None)
    (key,) = re.findall(r"Operator key .*: (\S+)", capsys.readouterr().err)
    assert (await api.get("/agents")).status_code == 401
    api.headers.update(bearer(key))
    chat = await api.chat()
    await chat.ask("Hi")
    written = caplog.text + "".join(capsys.readouterr())
    assert key not in written
    assert chat.session["token"].partition(".")[2] not in written


async def test_a_weak_key_is_warned_of_and_an_unusable_one_refused(open_server):
    server = await open_server()
    with pytest.warns(p.SaywellWarning, match="at least 20"):
        await server.app(operator_key="secret")
    with pytest.raises(p.ConfigurationError, match="ASCII") as refused:
        await server.app(operator_key="clé très secrète")
    assert "clé" not in str(refused.value)


async def test_cors_is_closed_until_an_origin_is_named(serve):
    async def allowed(api, origin):
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        response = await api.options("/sessions/1/events", headers={"Origin": origin, **asking})
        return response.is_success and response.headers.get("Access-Control-Allow-Origin") == origin

    closed, opened = await serve(), await serve(allowed_origins=["https://shop.example"])
    assert not await allowed(closed, "https://shop.example")
    assert await allowed(opened, "https://shop.example")
    assert not await allowed(opened, "https://other.example")


async def test_no_answer_may_be_cached_sniffed_or_framed(serve):
    api = await serve()
    chat = await api.chat()
    for response in (
        await api.get(chat.path),
        await chat.get(),
        await chat.get(sse=True),
        await api.get("/x"),
    ):
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
        assert "Server" not in response.headers
