import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import saywell as p
from saywell.testing import ScriptedModel
from saywell_plugins.commands.kinds import KINDS
from saywell_plugins.commands.new import STARTERS
from tests.support.distributions import write_metadata


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def generate(saywell, kind):
    """The folder of a new plugin's source, with the metadata that its pyproject.toml declares."""
    assert saywell("new", "plugin", kind, f"my-{kind}").exit_code == 0
    folder = Path(f"saywell-my-{kind}").absolute()
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    write_metadata(folder / "src", project["name"], project["entry-points"]["saywell"])
    return folder / "src"


def test_every_starter_is_a_kind():
    assert {path.name for path in (STARTERS / "plugin").iterdir() if path.is_dir()} == set(KINDS)


def test_every_kind_of_plugin_passes_its_contract_as_generated(saywell):
    path = os.pathsep.join(str(generate(saywell, kind)) for kind in KINDS)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "--import-mode=importlib", "-rA"],
        env=os.environ | {"PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout
    assert set(re.findall(r"^PASSED saywell-my-([\w-]+)/", result.stdout, re.MULTILINE)) == set(KINDS)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"provider"}))
async def test_a_new_plugin_serves_a_turn_when_chosen_as_its_readme_says(
    kind, saywell, monkeypatch, open_server
):
    source = generate(saywell, kind)
    monkeypatch.syspath_prepend(source)
    usage = re.search(r"```python\n(?:await )?(.*)\n", (source.parent / "README.md").read_text())[1]
    call = ast.parse(usage, mode="eval").body
    options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}

    server = await open_server(ScriptedModel(["They are free."]), **options if "Server" in usage else {})
    agent = await server.create_agent("Ada", "Help.", **options if "create_agent" in usage else {})
    if "attach_retriever" in usage:
        await agent.attach_retriever(call.args[0].value)
    await agent.create_canned_response("Returns are free.")
    await agent.create_policy("Be careful about refunds", weight=p.Weight.HIGH, trigger_message_review=True)
    reply = await (await agent.create_session(await server.create_customer("Sam Lee"))).send(
        "Are returns free?"
    )
    del sys.modules[f"saywell_my_{kind.replace('-', '_')}"]
    assert (reply.text, reply.report.warnings) == ("They are free.", [])


@pytest.mark.parametrize(
    ("kind", "name", "complaint"),
    [
        ("retriever", "My CRM", "lower-case letters"),
        ("retriever", "../up", "lower-case letters"),
        ("retriever", "x" * 41, "up to 40"),
        ("retriever", "knowledge", "already uses the name"),
        ("retriever", "saywell-grounding", "already uses the name"),
        ("retriever", "plugins", "already a module called saywell_plugins"),
        ("retreiver", "crm", "is not one of"),
    ],
)
def test_a_bad_kind_or_name_writes_nothing(kind, name, complaint, saywell):
    result = saywell("new", "plugin", kind, name)
    assert result.exit_code and complaint in result.stderr
    assert not files_in("..")


def test_a_new_agent_is_the_starter_and_answers_with_no_model(saywell):
    result = saywell("new", "agent", "my shop/support")
    assert result.output.endswith("Next:\n    cd 'my shop/support'\n    saywell chat\n")
    written = files_in("my shop/support")
    assert {"agent.yaml", ".gitignore"} <= set(map(str, written))
    assert written.items() <= files_in(STARTERS / "agent").items()

    chat = [sys.executable, "-c", "from saywell.cli import main; main()", "chat"]
    said = subprocess.check_output(
        chat, cwd="my shop/support", input="How can I return these shoes?\n", text=True
    )
    assert "Ada: You can return" in said


def test_compiled_files_are_not_copied(saywell, monkeypatch, tmp_path):
    for name in ("tools.py", "__pycache__/tools.pyc"):
        (path := tmp_path / "starters" / "agent" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    monkeypatch.setattr("saywell_plugins.commands.new.STARTERS", tmp_path / "starters")
    assert "cd " not in saywell("new", "agent", ".").output
    assert list(files_in(".")) == [Path("tools.py")]


@pytest.mark.parametrize("arguments", [("agent", "."), ("plugin", "retriever", "crm", "--dir", ".")])
def test_nothing_is_written_if_a_file_is_in_the_way(arguments, saywell):
    Path("README.md").write_text("Mine.")
    result = saywell("new", *arguments)
    assert result.exit_code == 1 and "already has README.md" in result.stderr
    assert files_in(".") == {Path("README.md"): b"Mine."}


def test_a_folder_that_cannot_be_made_gets_one_sentence(saywell):
    Path("notes").touch()
    assert saywell("new", "agent", "notes/agent").stderr.startswith("Error: Cannot write to notes")
