import asyncio
import json
import logging
from datetime import timedelta

import pytest

import saywell as p
from saywell.testing import ScriptedModel, call, match, reject
from tests.support.agents import ask, on_words, recording_tool


async def test_the_report_has_the_whole_turn_as_an_object_and_as_json(open_agent):
    tool = recording_tool(result=p.ToolResult({"state": "late"}, canned_response_fields={"eta": "Friday"}))
    model = ScriptedModel(
        [call(tool, item="A"), "Bad.", "[[say:eta]]"],
        reviews=[reject("No.", quote="Bad")],
        matches=[match("look")] * 2,
    )
    agent = await open_agent(model, message_review=True)
    eta = await agent.create_canned_response("Due {{ eta }}.", id="eta", exact=True, approved_by="Legal")
    await agent.create_canned_response("{{ fee }}", id="fee", field_dependencies=["fee"])
    await agent.create_policy("Look", id="look", tools=[tool], canned_responses=[eta])
    report = json.loads((await ask(agent, "Where?")).report.to_json())
    assert (report["question"], report["text"], report["outcome"]) == ("Where?", "Due Friday.", "delivered")
    assert report["rules"] == [{"id": "look", "shown": True, "matched": True, "reason": "model"}]
    assert report["fields"] == [{"name": "eta", "value": "Friday", "source": "tool look_up"}]
    assert report["inserted"] == [
        {"text": "Due Friday.", "id": "eta", "version": eta.version, "approved_by": "Legal"}
    ]
    assert [(f["response_id"], f["reader"], f["status"]) for f in report["fates"]] == [
        (id, reader, status)
        for reader in ("writer", "reviewer")
        for id, status in (("eta", "shown"), ("fee", "field_missing"))
    ]
    assert [(d["text"], len(d["violations"])) for d in report["drafts"]] == [
        ("", 0),
        ("Bad.", 1),
        ("[[say:eta]]", 0),
    ]
    assert (report["tools"][0]["arguments"], report["tools"][0]["data"]) == ({"item": "A"}, {"state": "late"})
    for recorded, request in zip(report["calls"], model.requests, strict=True):
        assert "\n\n".join(s["text"] for s in recorded["sections"] if s["in_prefix"]) == request.system
        assert 0 < recorded["started"] + recorded["duration"] <= report["duration"]
    assert report["usage"]["input_tokens"] == sum(len(request.text) // 4 for request in model.requests)


async def test_every_fate_of_a_past_turn_is_told_after_a_restart_with_no_model(open_server, tmp_path):
    store = f"sqlite:///{tmp_path}/chats.db"
    agent = await (await open_server(ScriptedModel(["Hi."]), store=store, **on_words())).create_agent(
        "Ada", "Help."
    )
    words = "a b c d e f g h i j k l m n".split()  # noqa: SIM905
    for number in range(14):
        await agent.create_canned_response(" ".join(words[number:]), id=f"r{number}")
    obstacles = {
        "expired": {"valid_until": "2001-01-01"},
        "not_yet_valid": {"valid_from": "2999-01-01"},
        "other_locale": {"locale": "fr"},
        "rule_not_matched": {"only_with_policy": True},
        "field_missing": {"field_dependencies": ["eta"]},
    }
    for status, options in obstacles.items():
        await agent.create_canned_response(f"Text of {status}", id=status, **options)
    await agent.create_policy("Never", id="never", canned_responses=["rule_not_matched"])
    turn_id = (await ask(agent, " ".join(words))).report.turn_id

    report = await (await open_server(model := ScriptedModel(), store=store)).get_report(turn_id)
    assert [report.fate(status).status for status in obstacles] == list(obstacles)
    assert (report.fate("rule_not_matched").because, report.fate("field_missing").because) == (
        ("never",),
        ("eta",),
    )
    assert [report.fate("r0").status, report.fate("gone").status, report.fate("r0", "reviewer").status] == [
        "shown",
        "out_of_scope",
        "not_asked",
    ]
    last = report.fate("r13")
    assert (last.status, last.rank, last.limit, model.requests) == ("outranked", 14, 10, [])


async def test_the_record_is_there_as_soon_as_the_reply_is_and_is_found_by_version(open_server):
    server = await open_server(ScriptedModel(lambda _: "[[say:fee]]"))
    agent = await server.create_agent("Ada", "Help.")
    old = await agent.create_canned_response("Five.", id="fee", exact=True)
    session = await agent.create_session()
    message = await session.post("Hi")
    seen = (await session.events(message.offset + 1, wait=30))[0]
    assert [record.turn_id for record in await server.find_records(session_id=session.id)] == [seen.turn_id]
    new = await agent.update_canned_response(old, template="Six.")
    await session.send("Hi")
    for response in (old, new):
        (record,) = await server.find_records(response_id="fee", version=response.version)
        assert (record.text, record.calls[0].model, record.calls[0].sections) == (
            response.template,
            "scripted",
            (),
        )


async def test_an_erased_customer_is_in_no_file_report_or_log(open_server, tmp_path, caplog):
    def look_up(item: str):
        raise RuntimeError(item)

    caplog.set_level(logging.DEBUG, "saywell")
    planted = "zq9planted"
    model = ScriptedModel(
        [call("look_up", item=planted), f"Bad {planted}", f"Hello {planted}", "Kept."],
        reviews=[reject(planted)],
    )
    server = await open_server(model, store=None)
    agent = await server.create_agent("Ada", "Help.", message_review=True)
    await agent.create_canned_response("Hello {{ std.customer.name }}")
    await agent.create_policy("Look", tools=[look_up])
    customer = await server.create_customer(planted, metadata={"email": planted})
    await (await agent.create_variable("nickname")).set_value(customer, planted)
    reply, other = await ask(agent, planted, customer=customer, title=planted), await ask(agent)
    await server.idle()

    def on_disk():
        return any(planted.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    assert on_disk()
    assert await server.erase_customer(customer) == [reply.report.session_id]
    assert not on_disk() and planted not in caplog.text
    with pytest.raises(p.NotFoundError):
        await server.get_report(reply.report.turn_id)
    assert (await server.get_report(other.report.turn_id)).text == "Kept."


@pytest.mark.parametrize(("retention", "kept"), [(timedelta(days=1), 1), (timedelta.resolution, 0)])
async def test_retention_deletes_sessions_by_age(open_server, tmp_path, retention, kept):
    store = f"sqlite:///{tmp_path}/chats.db"
    server = await open_server(ScriptedModel(["Hi."]), store=store)
    await ask(await server.create_agent("Ada", "Help."))
    await open_server(store=store, retention=retention)
    assert len(await server.list_sessions()) == len(await server.find_records()) == kept


async def test_the_words_of_an_unreadable_answer_are_in_the_report_and_not_the_log(open_agent, caplog):
    agent = await open_agent(ScriptedModel(matches=lambda _: {"matched": [], "card 4111": True}))
    await agent.create_policy("Be careful with cards", weight=p.Weight.HIGH)
    reply = await ask(agent)
    assert "card 4111" in reply.error
    assert "is unreadable" in caplog.text and "card 4111" not in caplog.text


async def test_a_cancellation_that_leaks_from_a_model_is_a_failure_of_that_model(open_agent):
    async def leak(request):
        raise asyncio.CancelledError

    reply = await ask(await open_agent(ScriptedModel(["Hi."], reviews=leak), message_review=True))
    assert (reply.outcome, reply.report.calls[-1].status) == ("failed", "failed")
    assert "failed on the route review.message" in reply.error
