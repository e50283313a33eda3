import pytest

from saywell.testing import ScriptedModel, call
from tests.support.http_shop import find_parcel

parlant = pytest.importorskip("parlant.client", reason="parlant-client is not installed")


def client_of(api):
    return parlant.AsyncParlantClient(base_url=str(api.base_url), httpx_client=api)


async def converse(sessions, session_id, text):
    asked = await sessions.create_event(session_id, kind="message", source="customer", message=text)
    events = [asked]
    while not (events[-1].kind == "status" and events[-1].data["data"]["stage"] == "completed"):
        events += await sessions.list_events(session_id, min_offset=events[-1].offset + 1, wait_for_data=20)
    return events


async def test_a_conversation_with_a_tool_and_a_hand_off(serve):
    client = client_of(
        await serve(ScriptedModel([call(find_parcel, parcel_id="7"), "On its way.", "Goodbye."]))
    )
    sessions = client.sessions
    agent = await client.agents.retrieve("ada")
    assert await client.agents.list() == [agent]
    session = await sessions.create(agent_id=agent.id, allow_greeting=False, title="Parcel")
    assert (session.customer_id, session.mode) == ("guest", "auto")

    *_, tool, reply, _ = await converse(sessions, session.id, "Where is 7?")
    assert tool.data["tool_calls"][0]["result"]["data"]["state"] == "in transit"
    assert (reply.source, reply.data["message"]) == ("ai_agent", "On its way.")

    assert (await sessions.update(session.id, mode="manual")).mode == "manual"
    sam = parlant.Participant(id="sam", display_name="Sam")
    await sessions.create_event(
        session.id, kind="message", source="human_agent", message="Hi.", participant=sam
    )
    await sessions.update(
        session.id, mode="auto", metadata=parlant.SessionMetadataUpdateParams(set_={"a": 1})
    )
    await converse(sessions, session.id, "Bye")
    messages = await sessions.list_events(session.id, kinds="message", wait_for_data=0)
    assert [event.source for event in messages] == [
        "customer",
        "ai_agent",
        "human_agent",
        "customer",
        "ai_agent",
    ]

    assert await sessions.list(agent_id="ada") == [await sessions.retrieve(session.id)]
    await sessions.delete(session.id)
    with pytest.raises(parlant.NotFoundError):
        await sessions.retrieve(session.id)


async def test_a_conversation_on_a_session_token(serve):
    api = await serve()
    session = await client_of(api).sessions.create(agent_id="ada")
    api.headers["Authorization"] = f"Bearer {session.token}"
    sessions = client_of(api).sessions
    assert (await sessions.retrieve(session.id)).mode == "auto"
    assert (await converse(sessions, session.id, "Hi"))[1].data["message"] == "Hello."
