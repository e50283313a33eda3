"""Schemathesis holds the API to its own description. SAYWELL_TEST_THOROUGH=1 runs all of its phases."""

import asyncio
import os
import sys

import pytest

from saywell.testing import ScriptedModel, call
from tests.support.agents import on_words
from tests.support.http import KEY
from tests.support.http_shop import SECRET, find_parcel

pytest.importorskip("schemathesis", reason="schemathesis is not installed")

THOROUGH = bool(os.environ.get("SAYWELL_TEST_THOROUGH"))
EFFORT = ["--max-examples=100"] if THOROUGH else ["--max-examples=8", "--phases=fuzzing"]


def reply(request):
    return "It is on its way." if SECRET in request.text else call(find_parcel, parcel_id="7")


@pytest.mark.parametrize("caller", ["operator", *(["guessing operator", "customer"] if THOROUGH else [])])
async def test_schemathesis_finds_no_fault(serve, tmp_path, caller):
    unlimited = {"messages_a_minute": 10**6, "requests_a_minute": 10**6}
    reviewed = {"effort": "medium", "message_review": True}
    api = await serve(ScriptedModel(reply), agent=reviewed, server=on_words(), max_wait=0, **unlimited)
    ada = await api.server.get_agent("ada")
    await ada.create_term("Depot", "Where parcels wait.")
    for number in range(15):
        await ada.create_canned_response(f"Parcel {number} is due {{{{ eta }}}}.")
    await api.post("/customers", json={"id": "kim", "name": "Kim"})
    chat = await api.chat(customer_id="kim")
    turn_id = (await chat.ask("Where is 7?"))[0]["turn_id"]

    command = [sys.executable, "-m", "schemathesis.cli", "run", str(api.base_url.join("/openapi.json"))]
    command += ["--checks=all", "--seed=1", "--generation-database=none", "--no-color", *EFFORT]
    command += ["--header", f"Authorization: Bearer {chat.session['token'] if caller == 'customer' else KEY}"]
    if caller != "guessing operator":  # Real ids, so that real answers are checked too.
        ids = {"session_id": chat.id, "turn_id": turn_id, "agent_id": "ada", "customer_id": "kim"}
        lines = (f'"path.{name}" = "{value}"' for name, value in ids.items())
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command += ["--exclude-method=DELETE"]
    run = await asyncio.create_subprocess_exec(
        *command, cwd=tmp_path, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    output = (await run.communicate())[0].decode()
    print(output)
    assert run.returncode == 0
    assert len(await chat.all_events()) > 5, "no generated message was accepted"
