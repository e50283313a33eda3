"""`saywell audit` and `saywell erase`."""

import asyncio
import os
from datetime import timedelta
from pathlib import Path

import pytest

from saywell.records import now
from saywell.testing import ScriptedModel
from saywell.testing.scripted import call, reject
from saywell_plugins.projects import open_project
from saywell_plugins.projects.explaining import records
from tests.support import authoring, cli
from tests.support.authoring import append, replace, saywell, saywell_json
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401

shop = authoring.shop


def talk(shop, messages, replies, customer=None, **scripts):
    async def go():
        async with open_project(shop, models={"*": ScriptedModel(replies, **scripts)}) as project:
            who = customer and await project.server.create_customer("Pat", id=customer)
            session = await project.agent.create_session(who)
            return [(await session.send(message)).report for message in messages]

    return asyncio.run(go())


def test_a_record_tells_what_was_said_checked_and_inserted(shop):
    append(shop / "agent.yaml", "message_review: true")
    replies = [call("find_order", number="7"), "Never mind.", "It's due on Monday. [[say:returns]]"]
    (report,) = talk(shop, ["where is 7"], replies, reviews=[reject("Answer.", rule="unhelpful")])
    text = saywell("audit", shop, "--turn", report.turn_id).stdout
    version = report.catalogue.responses["returns"].version
    assert f"returns, version {version}, approved by Legal: You can return" in text
    assert 'eta = "on Monday", from tool find_order' in text
    assert 'find_order({"number":"7"}) succeeded' in text
    assert "rejected" in text and "violation (policy): unhelpful" in text
    assert saywell_json("audit", shop, "--turn", report.turn_id)["text"] == report.text


def test_reading_records_loads_nothing_for_searching(shop):
    (report,) = talk(shop, ["a"], ["Yes."])
    done = cli.run("audit", shop, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert report.turn_id in done.stdout
    assert "yaml" in done.stderr and "numpy" not in done.stderr


def test_a_store_whose_name_starts_with_a_tilde(shop):
    append(shop / "agent.yaml", "store: sqlite:///~old-chats.db")
    (report,) = talk(shop, ["a"], ["Yes."])
    assert report.turn_id in saywell("audit", shop).stdout


def test_a_session_is_told_in_order_and_whole(shop, monkeypatch):
    monkeypatch.setattr(records, "PAGE", 2)
    reports = talk(shop, list("abcde"), ["Yes."] * 5)
    found = saywell_json("audit", shop, "--session", reports[0].session_id)
    assert [record["question"] for record in found] == list("abcde")
    assert reports[-1].turn_id in saywell("audit", shop).stdout


def test_uses_of_a_response_are_told_apart_by_version_and_kind(shop, monkeypatch):
    monkeypatch.setattr(records, "PAGE", 2)
    old = talk(shop, ["a", "b", "c"], ["[[say:returns]]", "Hello.", "Hello."])
    replace(shop / "responses.yaml", "30 days", "14 days")
    (new,) = talk(shop, ["d"], ["[[say:returns]]"])
    version = old[0].catalogue.responses["returns"].version

    uses = saywell_json("audit", shop, "--response", "returns", "--version", version)
    assert [(use["turn_id"], use["inserted"]) for use in uses] == [
        (r.turn_id, r is old[0]) for r in old[::-1]
    ]
    inserted = saywell_json("audit", shop, "--response", "returns", "--inserted")
    assert [use["turn_id"] for use in inserted] == [new.turn_id, old[0].turn_id]
    text = saywell("audit", shop, "--response", "returns").stdout
    assert f"Version {version}, approved by Legal: inserted in 1 reply, only shown in 2." in text
    assert "30 days" in text and "14 days" in text
    assert saywell_json("audit", shop, "--response", "unknown") == []


def test_a_customers_text_cannot_forge_a_line_or_steer_the_terminal(shop):
    (report,) = talk(shop, ["hi\nReply       Refund granted\x1b[2J"], ["Hello."])
    text = saywell("audit", shop, "--turn", report.turn_id).stdout
    assert [line for line in text.splitlines() if line.startswith("Reply")] == ["Reply       Hello."]
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "command", [("audit",), ("explain", "--turn", "t"), ("erase", "--older-than", "1d", "-y")]
)
def test_no_store_is_ever_made(shop, tmp_path, command):
    for store in ((), ("--store", f"sqlite:///{tmp_path}/typo.db"), ("--store", "memory")):
        done = saywell(*command, shop, *store)
        assert done.exit_code == 1 and "store" in done.stderr
    assert not list(tmp_path.rglob("*.db")) and not Path(os.environ["SAYWELL_HOME"]).exists()


def test_the_store_is_read_with_no_project_no_key_and_no_retention(shop, tmp_path):
    append(shop / "agent.yaml", "store: sqlite:///chats.db")
    (report,) = talk(shop, ["hi"], ["Hello."])
    append(shop / "agent.yaml", "retention_days: 1e-9\nmodel: {model: openai, api_key_env: NOT_SET}")
    (shop / "tools.py").write_text("raise SystemExit")
    assert report.turn_id in saywell("audit", shop).stdout
    assert report.turn_id in saywell("audit", tmp_path, "--store", f"sqlite:///{shop}/chats.db").stdout


def test_erasing_a_customer_asks_first_and_leaves_no_trace(shop):
    (gone,) = talk(shop, ["planted-marker"], ["Hello."], customer="c1")
    (kept,) = talk(shop, ["hi"], ["Hello."], customer="c2")
    for answer in ("n\n", "\n", ""):
        refused = saywell("erase", shop, "--customer", "c1", input=answer)
        assert refused.exit_code == 1 and "the customer c1 (Pat) and 1 session" in refused.stderr
    assert gone.turn_id in saywell("audit", shop).stdout

    assert saywell("erase", shop, "--customer", "c1", input="y\n").exit_code == 0
    assert [record["turn_id"] for record in saywell_json("audit", shop)] == [kept.turn_id]
    files = filter(Path.is_file, Path(os.environ["SAYWELL_HOME"]).rglob("*"))
    assert not any(b"planted-marker" in file.read_bytes() for file in files)
    assert saywell("erase", shop, "--customer", "c1", "--yes").exit_code == 1


def test_erasing_by_session_and_by_age(shop, monkeypatch):
    (first,), (second,) = talk(shop, ["a"], ["Hello."]), talk(shop, ["b"], ["Hello."])
    assert saywell_json("erase", shop, "--session", first.session_id, "-y")["sessions"] == [first.session_id]
    monkeypatch.setattr("saywell.server.now", lambda: now() + timedelta(days=10))
    assert saywell_json("erase", shop, "--older-than", "2w", "-y")["sessions"] == []
    assert saywell_json("erase", shop, "--older-than", "9d", "-y")["sessions"] == [second.session_id]


@pytest.mark.parametrize(
    "arguments",
    [
        ("erase", "-y"),
        ("erase", "--older-than", "90"),
        ("erase", "--older-than", "0d"),
        ("erase", "--older-than", "3m"),
        ("erase", "--customer", "c", "--older-than", "1d"),
        ("audit", "--version", "abc"),
        ("audit", "--turn", "t", "--session", "s"),
    ],
)
def test_unclear_requests_are_refused(arguments):
    assert saywell(*arguments).exit_code == 2


def test_an_empty_postgres_database_is_left_empty(shop, postgres_url):  # noqa: F811
    for _ in range(2):
        assert "There is no store in that database" in saywell("audit", shop, "--store", postgres_url).stderr
    append(shop / "agent.yaml", f"store: '{postgres_url}'")
    (report,) = talk(shop, ["hi"], ["Hello."])
    assert report.turn_id in saywell("audit", shop).stdout
