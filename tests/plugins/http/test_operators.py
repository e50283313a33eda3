import asyncio

from saywell.testing import ScriptedModel
from tests.support.agents import on_words
from tests.support.http import served


async def test_a_customer_is_created_used_and_erased(serve):
    api = await serve()
    details = {"id": "crm/7 é", "name": "Kim", "locale": "fr", "metadata": {"tier": 2}}
    assert (await api.post("/customers", json=details)).json() == details
    assert await api.json("/customers/crm%2F7 é") == details
    chat = await api.chat(customer_id=details["id"])
    turn_id = (await chat.ask("Hi"))[0]["turn_id"]
    assert (await api.delete("/customers/crm%2F7 é")).status_code == 204
    for path in ("/customers/crm%2F7 é", chat.path, chat.events_path, f"/turns/{turn_id}"):
        assert (await api.get(path)).status_code == 404


async def test_guest_stands_for_no_customer(serve):
    api = await serve()
    assert (await api.chat(customer_id="guest")).session["customer_id"] == "guest"
    assert (await api.post("/customers", json={"id": "guest", "name": "G"})).status_code == 422


async def test_sessions_are_listed_newest_first_in_pages(serve):
    api = await serve()
    ids = [(await api.chat()).id for _ in range(5)][::-1]
    first = await api.json("/sessions", limit=3, agent_id="ada")
    rest = await api.json("/sessions", cursor=first[-1]["id"])
    assert [session["id"] for session in first + rest] == ids
    assert await api.json("/sessions", agent_id="other") == []


async def test_title_and_metadata_are_changed(serve):
    api = await serve()
    chat = await api.chat(metadata={"a": 1, "b": 2})
    change = {"title": "Parcel", "metadata": {"set": {"c": 3}, "unset": ["a"]}}
    changed = (await api.patch(chat.path, json=change)).json()
    assert (changed["title"], changed["metadata"]) == ("Parcel", {"b": 2, "c": 3})
    assert await api.json(chat.path) == changed


async def test_two_workers_that_change_metadata_at_once_lose_nothing(open_server, tmp_path):
    servers = [await open_server(ScriptedModel(), store=f"sqlite:///{tmp_path}/chats.db") for _ in range(2)]
    await servers[0].create_agent("Ada", "Help.")
    async with served(servers[0]) as one, served(servers[1]) as other:
        chat, keys = await one.chat(metadata={"old": 1}), [f"k{number}" for number in range(20)]
        await asyncio.gather(
            *(
                api.patch(chat.path, json={"metadata": {"set": {key: 1, "old": None}}})
                for api, key in zip([one, other] * 10, keys, strict=True)
            )
        )
        assert (await other.json(chat.path))["metadata"] == dict.fromkeys(keys, 1)


async def test_the_catalogue_is_searched_in_pages(serve):
    api = await serve()
    ada = await api.server.get_agent("ada")
    for number in range(30):
        await ada.create_canned_response(f"Answer {number}.", id=f"r{number}", signals=["odd"] * (number % 2))
    await ada.create_term("Depot", "Where parcels wait.", ["hub"])
    page = await api.json("/agents/ada/responses", q="ODD answer", offset=2, limit=2)
    assert ([item["id"] for item in page["items"]], page["total"]) == (["r5", "r7"], 15)
    assert (await api.json("/agents/ada/rules", q="parcels"))["items"][0]["tools"] == ["find_parcel"]
    assert (await api.json("/agents/ada/terms", q="hub"))["items"][0]["name"] == "Depot"
    assert [agent["name"] for agent in await api.json("/agents")] == ["Ada"]


async def test_a_report_is_the_sdks_with_the_nearest_fates_first(serve):
    api = await serve(ScriptedModel(["It is at the depot."]), agent={"effort": "medium"}, server=on_words())
    ada = await api.server.get_agent("ada")
    for number in range(150):
        await ada.create_canned_response(f"Filler {number}.", id=f"r{number}")
    await ada.create_canned_response("Your parcel is at the depot.", id="depot")
    turn_id = (await (await api.chat()).ask("Is my parcel at the depot?"))[0]["turn_id"]
    await api.server.idle()

    report, whole = await api.json(f"/turns/{turn_id}"), (await api.server.get_report(turn_id)).to_dict()
    assert {name for name in whole if whole[name] != report[name]} == {"fates", "rules"}
    assert report["rules"] == [whole["rules"][0] | {"content": "Look parcels up before saying anything"}]
    assert (len(report["fates"]), report["total_responses"]) == (200, 151)
    assert report["fates"][0].items() >= {"response_id": "depot", "status": "shown", "rank": 1}.items()

    page = await api.json(f"/turns/{turn_id}/fates", limit=1_000)
    assert page["items"][:100] == report["fates"][:100]
    assert all({k: v for k, v in f.items() if k != "template"} in whole["fates"] for f in page["items"])
    assert len({fate["response_id"] for fate in page["items"]}) == page["total"] == 151
    (found,) = (await api.json(f"/turns/{turn_id}/fates", q="depot", reader="reviewer"))["items"]
    assert (found["template"], found["status"]) == ("Your parcel is at the depot.", "not_asked")


async def test_usage_is_totalled(serve):
    api = await serve()
    await (await api.chat()).ask("Hi")
    await api.server.idle()
    assert {total["route"]: total["calls"] for total in await api.json("/usage")}["react"] == 1
    assert await api.json("/usage", since="2999-01-01") == []
