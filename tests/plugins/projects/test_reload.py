import asyncio

import pytest

import saywell as p
from saywell.testing import ScriptedModel
from saywell_plugins.projects import open_project
from tests.support.cli import write_files

AGENT = """
name: Ada
instructions: Help.
effort: low
store: memory
responses: [words.yaml]
policies: [{id: count, content: Count., tools: [tools:count], canned_responses: [a]}]
"""
TOOLS = "import itertools\nnumbers = itertools.count(1)\ndef count() -> int: return next(numbers)"


@pytest.fixture
async def project(tmp_path):
    files = {"agent.yaml": AGENT, "words.yaml": "- {id: a, template: Old}", "tools.py": TOOLS}
    model = ScriptedModel(lambda request: "New." if "Be new." in request.text else "Old.")
    async with open_project(write_files(tmp_path, files), models={"*": model}) as project:
        yield project


def count(project):
    return project.agent.catalogue.rules["count"].tools[0]()


async def test_an_edit_to_the_wording_keeps_the_agent_and_its_modules(project):
    agent = project.agent
    assert (count(project), project.changes()) == (1, {})
    write_files(project.folder, {"words.yaml": "- {id: a, template: Newer}"})
    assert list(project.changes()) == [project.folder / "words.yaml"]
    assert await project.reload() == []
    assert agent.catalogue.responses["a"].template == "Newer"
    assert (project.agent, count(project), project.changes()) == (agent, 2, {})


async def test_an_edit_to_a_tool_is_imported(project):
    write_files(project.folder, {"tools.py": TOOLS.replace("(1)", "(70)")})
    assert project.changes()
    await project.reload()
    assert count(project) == 70


async def test_new_options_reach_open_sessions_and_nobody_sees_half_a_catalogue(project):
    session, seen = await project.agent.create_session(), set()
    assert (await session.send("Hi")).text == "Old."
    write_files(project.folder, {"agent.yaml": AGENT.replace("Help.", "Be new.").replace("Ada", "Bea")})
    reloading = asyncio.create_task(project.reload())
    while not reloading.done():
        seen.add(tuple((len(a.catalogue.responses), len(a.catalogue.rules)) for a in project.server.agents))
        await asyncio.sleep(0)
    await reloading
    assert seen == {((1, 1),)}
    assert (await session.send("Hi")).text == "New."
    assert project.server.agents == [project.agent]


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("words.yaml", "- {id: a, template: '{{ oops'}"),
        ("words.yaml", "- {id: b, template: The rule's response is gone}"),
        ("tools.py", "def count(:"),
        ("agent.yaml", AGENT + "policies: []"),
        ("agent.yaml", AGENT + "timezone: Mars"),
        ("agent.yaml", AGENT.replace("Help.", "Be new.").replace("[a]", "[b]")),
    ],
    ids=range(6),
)
async def test_a_broken_edit_changes_nothing_until_it_is_mended(project, name, broken):
    agent, version = project.agent, project.agent.catalogue.version
    good = (project.folder / name).read_text()
    write_files(project.folder, {name: broken})
    with pytest.raises(p.SaywellError):
        await project.reload()
    assert (project.server.agents, agent.catalogue.version, count(project)) == ([agent], version, 1)
    assert not project.changes()
    write_files(project.folder, {name: good})
    assert project.changes()
    await project.reload()


async def test_a_file_that_was_missing_is_watched_for(project):
    write_files(project.folder, {"agent.yaml": AGENT.replace("words.yaml", "words.yaml, more.yaml")})
    with pytest.raises(p.SaywellError, match=r"more\.yaml"):
        await project.reload()
    write_files(project.folder, {"more.yaml": "- {template: More}"})
    assert project.changes()


async def test_what_needs_a_restart_is_named(project):
    write_files(project.folder, {"agent.yaml": AGENT + "disable: [grounding]"})
    assert await project.reload() == ["disable"]
