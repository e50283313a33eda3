import sys

import pytest
from attrs import evolve

import saywell as p
from saywell.testing import ScriptedModel, call, match
from saywell_plugins.projects import open_project
from tests.support.cli import write_files
from tests.support.wire import KEY, Wire

HEAD = "name: Ada\ninstructions: Help.\neffort: low\nstore: memory\n"
WHOLE = {
    "agent.yaml": HEAD
    + r"""
prompts: {react: "code:Shouting"}
forbidden: [cheap, {pattern: 'code \d+'}]
on_giving_up: code:give_up
limits: {max_unranked_canned_responses: 1}
responses: [{path: words/sheet.csv, columns: {Wording: template}}]
opening_disclosures: [hello]
retrievers: [code:news]
terms: [{name: SLA, description: Our promise, synonyms: [pledge]}]
variables: [{name: plan, default: No}]
policies:
  - id: track
    content: Look parcels up.
    tools: [code:find]
    canned_responses: [due]
    canned_response_field_provider: code:carrier
    depend_on: [open]
    prioritize_over: [sell]
  - {id: sell, content: Sell., tools: [code:find], weight: high, entail: [open]}
observations:
  - {id: open, condition: The shop is open., matcher: always}
""",
    "words/sheet.csv": "id,Wording\nhello,I am a machine.\ndue,Due {{ eta }} with {{ carrier }}.\n",
    "depot.py": "ETA = 'Friday'",
    "code.py": '''
        import saywell as p

        def find(parcel: str) -> p.ToolResult:
            """Find a parcel."""
            import depot
            return p.ToolResult(depot.ETA, canned_response_fields={"eta": depot.ETA})

        async def carrier(): return {"carrier": "Swift"}
        async def news(): return p.RetrieverResult("The depot has moved.")
        async def give_up(): return "A colleague will write."

        class Shouting(p.PromptBuilder):
            def adapt_section(self, name, template, props):
                return "SHOUT." if name == p.PromptSections.Responder.TASK_DESCRIPTION else None
    ''',
}


async def ask(project, text="Where is it?"):
    return await (await project.agent.create_session()).send(text)


async def test_everything_in_the_file_reaches_the_turn(tmp_path):
    model = ScriptedModel([call("find", parcel="7"), "It is due Friday."], matches=lambda _: match("track"))
    async with open_project(write_files(tmp_path, WHOLE), models={"*": model}) as project:
        reply = await ask(project)
        catalogue = project.agent.catalogue
    assert reply.text == "I am a machine.\n\nIt is due Friday."
    prompt = model.on("react")[-1].text
    for expected in ("SHOUT.", "Due Friday with Swift.", "The depot has moved.", "Our promise"):
        assert expected in prompt
    assert reply.report.shortlist().limit == 1
    track, sell = catalogue.rules["track"], catalogue.rules["sell"]
    assert (track.depends_on, track.outranks, sell.entails) == (("open",), ("sell",), ("open",))
    assert (sell.weight, catalogue.variables["plan"].default) == (p.Weight.HIGH, "No")


async def test_forbidden_phrases_and_patterns_end_in_the_files_handler(tmp_path):
    model = ScriptedModel(["So cheap.", "Use code 12.", "Use code 13."])
    async with open_project(write_files(tmp_path, WHOLE), models={"*": model}) as project:
        reply = await ask(project)
    assert reply.outcome == "gave_up"
    assert reply.text.endswith("A colleague will write.")


async def test_a_wrapped_tool_runs_in_place_of_the_real_one(tmp_path):
    async def pretend(context, arguments):
        return p.ToolResult("never")

    model = ScriptedModel([call("find", parcel="7"), "Sorry."], matches=[match("track")])
    options = {"models": {"*": model}, "wrap_tool": lambda tool: evolve(tool, run=pretend)}
    async with open_project(write_files(tmp_path, WHOLE), **options) as project:
        assert [run.data for run in (await ask(project)).report.tools] == ["never"]


async def test_the_file_can_be_adjusted_as_it_is_read(tmp_path):
    options = {"models": {"*": ScriptedModel()}, "adjust": lambda file: evolve(file, on_giving_up=None)}
    async with open_project(write_files(tmp_path, WHOLE), **options) as project:
        assert (await ask(project)).text.endswith(project.agent.profile.fallback)


async def test_two_projects_keep_their_own_modules_and_leave_none_behind(tmp_path):
    first, second = write_files(tmp_path / "a", WHOLE), write_files(tmp_path / "b", WHOLE)
    write_files(second, {"depot.py": "ETA = 'Monday'"})
    models, finders = {"*": ScriptedModel()}, list(sys.meta_path)
    async with open_project(first, models=models) as a, open_project(second, models=models) as b:
        days = [project.agent.catalogue.rules["track"].tools[0]("7").data for project in (a, b)]
    assert days == ["Friday", "Monday"]
    assert not [name for name in sys.modules if name == "depot" or name.startswith("saywell_project_")]
    assert sys.meta_path == finders
    assert not list(tmp_path.rglob("__pycache__"))


async def test_paths_are_taken_from_beside_the_file(tmp_path, monkeypatch):
    text = "store: sqlite:///chats.db\nretrievers: [{name: knowledge, folder: help}]"
    files = {
        "agent.yaml": f"name: Ada\ninstructions: Help.\n{text}",
        "help/returns.md": "Returns take 9 days.",
    }
    folder = write_files(tmp_path / "bot", files)
    monkeypatch.delenv("SAYWELL_HOME")
    monkeypatch.chdir(tmp_path)
    model = ScriptedModel(["Soon."])
    async with open_project("bot", models={"*": model}) as project:
        await ask(project, "How long do returns take?")
        assert project.server.home == folder / ".saywell"
    assert "9 days" in model.on("react")[0].text
    assert (folder / "chats.db").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["bot"]


async def test_a_models_key_comes_from_the_named_variable(tmp_path, monkeypatch):
    with Wire() as wire:
        url = wire.config("openai").base_url
        models = f"model:\n  model: openai:any\n  base_url: {url}\n  api_key_env: SHOP_KEY"
        write_files(tmp_path, {"agent.yaml": HEAD + models})
        with pytest.raises(p.ConfigurationError, match="line 5: SHOP_KEY is not set"):
            await open_project(tmp_path).__aenter__()
        monkeypatch.setenv("SHOP_KEY", KEY)
        wire.script("Hello.")
        async with open_project(tmp_path) as project:
            assert (await ask(project)).text == "Hello."


async def test_an_override_of_star_replaces_every_chat_model(tmp_path):
    write_files(tmp_path, {"agent.yaml": HEAD + "models: {react: {model: openai, api_key_env: UNSET}}"})
    async with open_project(tmp_path, models={"*": ScriptedModel(["Hi."])}) as project:
        assert (await ask(project)).text == "Hi."


async def test_faults_of_the_catalogue_come_all_at_once(tmp_path):
    rules = """
responses: [words.yaml]
policies:
  - {id: a, content: A., canned_responses: [helo], tools: [tools:fnd, broken:x, missing:x]}
  - {id: a, content: B.}
  - {content: C., depend_on: [z]}
"""
    files = {
        "words.yaml": "- {id: hello, template: Hi}",
        "tools.py": "find = 1",
        "broken.py": "\nx = 1\n1 / 0",
    }
    write_files(tmp_path, files | {"agent.yaml": HEAD + rules})
    with pytest.raises(p.ConfigurationError) as raised:
        await open_project(tmp_path, allow_no_model=True).__aenter__()
    expected = [
        "line 8: No approved response has the id 'helo'; did you mean 'hello'?",
        "line 8: tools has no 'fnd'; did you mean 'find'?",
        "line 8: broken cannot be imported: ZeroDivisionError: division by zero (broken.py, line 2)",
        "line 8: missing cannot be imported",
        "line 9: The id 'a' is taken",
        "line 10: This agent has no rule 'z'",
    ]
    for line, fault in zip(str(raised.value).splitlines(), expected, strict=True):
        assert fault in line


async def test_with_no_model_a_rule_with_a_disclosure_keeps_its_responses_unused(tmp_path):
    words = """
        - {id: loans, template: Loans are easy., exact: yes, signals: [can I get a loan]}
        - {id: apr, template: APR is 9%., exact: yes, signals: [what is the APR]}
        - {id: hours, template: We open at nine., exact: yes, signals: [when do you open]}
    """
    rule = "policies: [{id: lend, content: Lend., canned_responses: [loans], disclosures: [apr]}]"
    write_files(tmp_path, {"agent.yaml": f"{HEAD}responses: [words.yaml]\n{rule}", "words.yaml": words})
    with pytest.raises(p.NoModelError, match="--model"):
        await open_project(tmp_path).__aenter__()
    async with open_project(tmp_path, allow_no_model=True) as project:
        assert (project.has_model, project.resting_rules) == (False, ("lend",))
        assert (await ask(project, "when do you open")).text == "We open at nine."
        for question in ("can I get a loan", "what is the APR"):
            assert (await ask(project, question)).text == project.agent.profile.no_match
