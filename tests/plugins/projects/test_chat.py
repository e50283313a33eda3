import os
import pty
import signal
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

import saywell_plugins.commands
from saywell.cli import main
from saywell.testing import ScriptedModel, reject
from saywell_plugins.projects import open_project
from saywell_plugins.projects.chatting.chat import Chat
from saywell_plugins.projects.chatting.screens import PlainScreen
from tests.support import cli

STARTER = Path(saywell_plugins.commands.__file__).parent / "starters" / "agent"
AGENT = "name: Ada\ninstructions: Help.\neffort: low\nstore: memory\nfallback: Sorry.\n"
PLUGIN = """
    from saywell.plugin import Provider, hookimpl
    from saywell.testing import ScriptedModel

    def answer(request):
        import asyncio
        return asyncio.sleep(600) if request.question == "stall" else "[bold]Hi[/] \\x1b]0;title\\x07there"

    @hookimpl
    def saywell_route_models():
        yield Provider("scripted", generation=lambda *_: ScriptedModel(answer))
"""


class Typed(PlainScreen):
    def __init__(self, *lines):
        self.lines = list(lines)

    async def read(self):
        while self.lines and callable(self.lines[0]):
            self.lines.pop(0)()
        return self.lines.pop(0) if self.lines else None


async def chat(folder, model, *lines, **options):
    async with open_project(folder, models={"*": model}) as project:
        return await Chat(project, screen=Typed(*lines), **options).run()


@pytest.fixture
def folder(tmp_path):
    files = {"agent.yaml": AGENT + "responses: [words.yaml]\n", "words.yaml": "- {id: hi, template: Hello.}"}
    return cli.write_files(tmp_path, files)


@pytest.fixture
def scripted(tmp_path):
    files = {"agent.yaml": AGENT + "plugins: [own:plugin]\nmodel: scripted", "provider.py": PLUGIN}
    return cli.write_files(tmp_path, files | {"own.py": "import provider as plugin"})


async def test_explain_shows_the_examples_and_what_the_reviewer_said(folder, capsys):
    cli.write_files(folder, {"agent.yaml": AGENT + "responses: [words.yaml]\nmessage_review: true"})
    model = ScriptedModel(["Go away.", "Hello.", "Bye."], reviews=[reject("Be kind.", quote="Go away")])
    assert await chat(folder, model, "hi", "/explain", "bye", "/quit", "unread", explain=True)
    first, _, second = capsys.readouterr().out.partition("Ada: Bye.")
    assert first.startswith("Ada: Hello.")
    for expected in ("hi: Hello.", 'policy, a rule "Go away"', "Be kind.", "passed by"):
        assert expected in first
    assert not second.strip()


async def test_explain_shows_the_start_of_a_text_with_no_spaces(folder, capsys):
    cli.write_files(folder, {"agent.yaml": AGENT + "message_review: true"})
    model = ScriptedModel(["请稍等" * 30, "Hello."], reviews=[reject("Answer.")])
    await chat(folder, model, "hi", explain=True)
    assert "sent back: 请稍等" in capsys.readouterr().out


async def test_new_forgets_the_conversation(folder):
    model = ScriptedModel(["One.", "Two."])
    await chat(folder, model, "my secret", "/new", "hi")
    assert "my secret" not in model.on("react")[-1].text


async def test_a_message_past_the_limit_is_refused_and_the_chat_goes_on(folder, capsys):
    assert not await chat(folder, ScriptedModel(["Hello."]), "x" * 40_000, "hi")
    out, err = capsys.readouterr()
    assert ("limit is 32,000" in err, out.strip()) == (True, "Ada: Hello.")


async def test_reload_applies_an_edit_and_reports_a_broken_one_once(folder, capsys):
    def write(template):
        return lambda: cli.write_files(folder, {"words.yaml": f"- template: '{template}'"})

    model = ScriptedModel(["One.", "Two.", "Three."])
    await chat(folder, model, write("Howdy."), "a", write("{{ oops"), "b", "c", reload=True)
    assert all("Howdy." in request.text for request in model.on("react"))
    assert capsys.readouterr().err.count("was not applied") == 1


def test_the_starter_answers_with_no_model():
    done = cli.run("chat", STARTER, "--store", "memory", input="How can I return these shoes?\n")
    assert "Ada: You can return anything" in done.stdout


def test_a_server_that_is_down_gives_the_fallback_and_one_sentence(folder):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        done = cli.run("chat", "--model", "compatible:any", "--base-url", url, input="hi\n", cwd=folder)
    assert (done.returncode, done.stdout.strip()) == (1, "You: hi\nAda: Sorry.")
    (sentence,) = done.stderr.splitlines()
    assert url in sentence


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        (["chat", "--model", "anthropic"], {}, "set ANTHROPIC_API_KEY"),
        (["chat", "--model", "antropic"], {}, "did you mean 'anthropic'?"),
        (["chat", "--base-url", "http://127.0.0.1"], {}, "add --model"),
        (["chat"], {"words.yaml": "- template: '{{ oops'"}, "words.yaml"),
        (["chat"], {"agent.yaml": AGENT + "opening_disclosures: [hi]"}, "line 6: No approved response"),
        (["chat", "elsewhere"], {}, "saywell new agent"),
        (["serve"], {}, "No model is set up"),
        (["serve", "app.py"], {}, "There is no app.py"),
        (["serve", "app.py", "--reload"], {}, "not a script"),
    ],
)
def test_bad_set_up_gets_one_sentence(folder, monkeypatch, arguments, files, message):
    monkeypatch.chdir(cli.write_files(folder, files))
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    (sentence,) = done.stderr.splitlines()
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in sentence


@pytest.mark.parametrize("line", ["hi", "stall"])
def test_ctrl_c_ends_it_quietly_while_it_waits_or_answers(scripted, line):
    with cli.running("chat", scripted) as process:
        print(line, file=process.stdin, flush=True)
        assert process.stdout.readline() == f"You: {line}\n"
        if line == "hi":
            assert process.stdout.readline() == "Ada: [bold]Hi[/] \ufffd]0;title\ufffdthere\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read()) == (130, "")


def test_input_that_cannot_be_read_ends_it(scripted):
    with Path(os.devnull).open("w") as write_only, cli.running("chat", scripted, stdin=write_only) as process:
        assert process.wait(20) == 1
        assert process.stderr.read().startswith("Error: Standard input cannot be read")


def test_a_closed_pipe_ends_it_quietly(scripted):
    with cli.running("chat", scripted) as process:
        process.stdout.close()
        print("hi", file=process.stdin, flush=True)
        process.wait(20)
        assert process.stderr.read() == ""


def test_in_a_terminal_replies_are_text_and_ctrl_d_ends_it(scripted):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100", "PROMPT_TOOLKIT_NO_CPR": "1"}

    def read_until(text):
        seen = b""
        while text not in seen:
            seen += os.read(ours, 1)
        return seen

    with cli.running("chat", scripted, stdin=theirs, stdout=theirs, env=env) as process:
        os.close(theirs)
        read_until(b"You:")
        os.write(ours, b"hi\r")
        shown = read_until(b"there") + read_until(b"You:")
        os.write(ours, b"\x04")
        assert (process.wait(20), process.stderr.read()) == (0, "")
    os.close(ours)
    assert b"[bold]Hi[/]" in shown
    assert b"\x1b]0;" not in shown
