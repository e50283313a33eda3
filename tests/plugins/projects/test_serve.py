import os
import re
import signal
from contextlib import contextmanager

import httpx
import pytest

from tests.support import cli

KEY = "an-operator-key-for-these-tests"
SCRIPT = """
import saywell as p
from wording import HOURS

{opening}
    async with p.Server(models={{"*": "anthropic"}}) as server:
        agent = await server.create_agent("Ada", "Help.", models={{"react": "openai"}})
        await agent.create_canned_response(HOURS, exact=True, signals=["when do you open"])
        {serving}
{closing}
"""


def wait_for(process, text):
    seen = ""
    while text not in (line := process.stderr.readline()):
        assert line, seen
        seen += line
    return line


@contextmanager
def serving(*arguments, **variables):
    """The process, and a function that asks its agent a question in one session."""
    env = os.environ | {"SAYWELL_OPERATOR_KEY": KEY} | variables
    with cli.running(*arguments, "--port", 0, env=env) as process:
        origin = re.search(r"http://127\.0\.0\.1:\d+", wait_for(process, "Console"))[0]
        with httpx.Client(base_url=origin, headers={"Authorization": f"Bearer {KEY}"}, timeout=30) as http:
            agent_id = "wren" if "demo" in arguments else "ada"
            events = f"/sessions/{http.post('/sessions', json={'agent_id': agent_id}).json()['id']}/events"

            def ask(text):
                offset = http.post(events, json={"message": text}).json()["offset"]
                return http.get(events, params={"min_offset": offset + 1}).json()[0]["data"]["message"]

            yield process, ask
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
        assert "Traceback" not in process.stderr.read()


def test_reload_follows_edits_and_outlasts_a_broken_one(tmp_path):
    def write(template):
        row = f"- {{template: '{template}', exact: yes, signals: [when do you open]}}"
        cli.write_files(tmp_path, {"words.yaml": row})

    write("At nine.")
    cli.write_files(tmp_path, {"agent.yaml": "name: Ada\ninstructions: Help.\nresponses: [words.yaml]"})
    with serving("serve", tmp_path, "--model", "catalogue", "--reload") as (process, ask):
        assert ask("when do you open") == "At nine."
        write("At ten.")
        wait_for(process, "Reloaded")
        assert ask("when do you open") == "At ten."
        write("At {{ eleven")
        wait_for(process, "was not applied")
        assert "words.yaml" in process.stderr.readline()
        assert ask("when do you open") == "At ten."


@pytest.mark.parametrize(
    "parts",
    [
        {"opening": "if True:", "serving": "await server.serve(port=1)", "closing": ""},
        {
            "opening": "async def main():",
            "serving": "",
            "closing": "if __name__ == '__main__':\n    import asyncio\n    asyncio.run(main())",
        },
    ],
    ids=["top-level await, serves itself", "main function, does not serve"],
)
def test_a_script_is_served_with_the_flags_in_place_of_its_choices(tmp_path, parts):
    cli.write_files(tmp_path, {"app.py": SCRIPT.format(**parts), "wording.py": "HOURS = 'At nine.'"})
    with serving("serve", tmp_path / "app.py", "--model", "catalogue") as (_, ask):
        assert ask("when do you open") == "At nine."


@pytest.mark.parametrize(
    ("script", "message"),
    [("x = 1", "opened no server"), ("x = 1\nx.y", "no attribute 'y' (app.py, line 2)")],
)
def test_a_script_that_cannot_be_served_gets_one_sentence(tmp_path, script, message):
    done = cli.run("serve", "app.py", cwd=cli.write_files(tmp_path, {"app.py": script}))
    (sentence,) = done.stderr.splitlines()
    assert (done.returncode, message in sentence) == (1, True)


def test_the_demo_opens_the_console_in_a_browser():
    with serving("demo", "--web", BROWSER="echo %s") as (process, ask):
        assert "/console/" in process.stdout.readline()
        assert "020 7946 0120" in ask("how can I call you?")
