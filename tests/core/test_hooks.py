"""Each hook is documented, has a built-in, and has a test here in which an outside plugin uses it."""

import re
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from attrs import frozen
from click.testing import CliRunner

import saywell as p
from saywell import cli, hookspecs
from saywell.loading import Registry
from saywell.plugin import Component, Provider, hookimpl, installed_plugins
from saywell.records import Discovery, Imported, Passage, Scored, Section
from saywell.testing import ScriptedModel, installed, reject
from saywell.testing.doubles import PlainVectorStore

HOOKS = [name for name in vars(hookspecs) if name.startswith("saywell_")]
REFERENCE = Path(__file__).parents[2] / "docs" / "hooks.md"


def test_the_reference_has_a_row_for_each_hook_and_no_other():
    assert re.findall(r"^\| `(saywell_\w+)` \|", REFERENCE.read_text("utf-8"), re.MULTILINE) == HOOKS


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hook_has_a_docstring_a_test_and_built_ins_that_the_reference_names(hook):
    assert getattr(hookspecs, hook).__doc__
    assert f"test_{hook}" in globals()
    offers = [
        offer
        for plugin in installed_plugins()
        if plugin.distribution == "saywell"
        for offer in plugin.provides
    ]
    built_ins = [name for kind, name in offers if f"saywell_{kind}" == hook]
    assert built_ins
    [row] = re.findall(rf"^\| `{hook}` \|.*", REFERENCE.read_text("utf-8"), re.MULTILINE)
    if hook != "saywell_commands":
        assert set(re.findall(r"`(\w+)`", row.split("|")[-2])) == set(built_ins)


@pytest.fixture
def plugin(request):
    """A plugin that offers one thing, as "mine", on the hook that the test is named for."""

    def plugin(thing):
        offer = thing if isinstance(thing, Component | Provider) else Component("mine", lambda _: thing)
        return SimpleNamespace(**{request.node.name.removeprefix("test_"): hookimpl(lambda: [offer])})

    return plugin


@pytest.fixture
def model():
    return ScriptedModel(lambda request: "Hello.")


@pytest.fixture
def agent_with(plugin, model, open_agent):
    async def agent_with(thing, agent=None, **server):
        return await open_agent(model, server={"plugins": [plugin(thing)], **server}, **agent or {})

    return agent_with


def doing(**methods):
    """An object with async methods that do what these plain functions do."""

    def asynchronous(function):
        async def method(self, *arguments):
            return function(*arguments)

        return method

    members = {name: asynchronous(m) if callable(m) else m for name, m in methods.items()}
    return type("Mine", (), members)()


async def reply_of(agent):
    return await (await agent.create_session()).send("Hi")


@frozen
class Greeting:
    text: str


async def test_saywell_route_models(agent_with):
    provider = Provider("mine", generation=lambda _, given: ScriptedModel([given.text]), settings=Greeting)
    agent = await agent_with(provider, models={"*": p.ModelConfig("mine", options={"text": "Ahoy."})})
    assert (await reply_of(agent)).text == "Ahoy."


async def test_saywell_prompt_builders(agent_with, model):
    class Pirate(p.PromptBuilder):
        def adapt_section(self, name, template, props):
            return "You are Captain {name}." if name == self.AGENT_IDENTITY else None

    await reply_of(await agent_with(Pirate(), prompts={"react": "mine"}))
    assert "You are Captain Ada." in model.requests[0].system


async def test_saywell_default_prompts(agent_with, model):
    library = SimpleNamespace(
        tags=frozenset(), templates=lambda route: {}, sections=lambda case: [Section("only", "Say hello.")]
    )
    await reply_of(await agent_with(library, default_prompts="mine"))
    assert model.requests[0].text.strip() == "Say hello."


async def test_saywell_field_providers(agent_with):
    agent = await agent_with(doing(__call__=lambda context: {"wait": "five minutes"}))
    await agent.create_canned_response("The wait is {{ wait }}.")
    assert [example.text for example in await agent.shortlist("Hi")] == ["The wait is five minutes."]


async def test_saywell_template_filters(agent_with):
    agent = await agent_with(lambda value, locale: value[::-1])
    await agent.create_canned_response("I am {{ std.agent.name | mine }}.")
    assert [example.text for example in await agent.shortlist("Hi")] == ["I am adA."]


async def test_saywell_retrievers(agent_with, model):
    def retriever(setup):
        return doing(__call__=lambda context: p.RetrieverResult(setup.settings.text))

    agent = await agent_with(Component("mine", retriever, settings=Greeting))
    await agent.attach_retriever("mine", text="We open at nine.")
    await reply_of(agent)
    assert "We open at nine." in model.requests[0].text


async def test_saywell_selectors(agent_with):
    def last_first(collection, entries, *_):
        return doing(
            rank=lambda query: [Scored(e.id, -n) for n, e in enumerate(entries[::-1])][: query.limit]
        )

    agent = await agent_with(doing(index=last_first), selector="mine")
    for text in ("Hi.", "Goodbye."):
        await agent.create_canned_response(text)
    assert [example.text for example in await agent.shortlist("Hi", limit=1)] == ["Goodbye."]


async def test_saywell_rule_matchers(agent_with, model):
    matcher = doing(discover=lambda *_: Discovery(), judge=lambda *_: frozenset({"risks"}))
    agent = await agent_with(matcher, rule_matcher="mine")
    notice = await agent.create_canned_response("Capital is at risk.", exact=True)
    await agent.create_policy("Warn investors", id="risks", disclosures=[notice])
    assert (await reply_of(agent)).text.endswith("Capital is at risk.")
    assert not model.on("matching.rank")


async def test_saywell_reviewers(agent_with):
    reviewer = doing(role="judge", review=lambda *_: reject("Never."))
    agent = await agent_with(reviewer, agent={"reviewers": ["mine"], "message_review": True})
    assert (await reply_of(agent)).outcome == "gave_up"


async def test_saywell_exit_checks(agent_with):
    check = doing(
        edit=lambda outgoing: [Passage(outgoing.text.replace("Hello", "Howdy"))], inspect=lambda _: ()
    )
    assert (await reply_of(await agent_with(check))).text == "Howdy."


async def test_saywell_vector_stores(agent_with):
    class Counting(PlainVectorStore):
        written = 0

        async def upsert(self, namespace, vectors):
            self.written += len(vectors)
            await super().upsert(namespace, vectors)

    agent = await agent_with(store := Counting(), vector_store="mine")
    await agent.create_canned_response("Hi.")
    await agent.prepare()
    assert store.written


async def test_saywell_session_stores(agent_with):
    stores = {}

    def store(setup):
        return stores.setdefault(setup.url, installed("session_stores", "memory"))

    session = await (await agent_with(Component("mine", store), store="mine://here")).create_session()
    assert (await stores["mine://here"].get_session(session.id)).agent_id == "ada"


async def finished_turns(open_server, plugin, model):
    server = await open_server(model, plugins=[plugin])
    reply = await reply_of(await server.create_agent("Ada", "Help."))
    await server.idle()
    return [reply.report.turn_id]


async def test_saywell_finalizers(open_server, plugin, model):
    seen = []
    finalizer = doing(finalize=lambda aftermath: seen.append(aftermath.report.turn_id))
    assert await finished_turns(open_server, plugin(finalizer), model) == seen


async def test_saywell_observers(open_server, plugin, model):
    seen = []
    observer = doing(observe=lambda report: seen.append(report.turn_id))
    assert await finished_turns(open_server, plugin(observer), model) == seen


async def test_saywell_catalogue_readers(agent_with, tmp_path):
    reader = doing(read=lambda path, options: Imported((p.CannedResponse(template=path.read_text()),)))
    reader.recognises = lambda path: path.suffix == ".mine"
    (tmp_path / "wording.mine").write_text("We open at nine.")
    agent = await agent_with(reader)
    await agent.load_responses(tmp_path / "wording.mine")
    assert [example.text for example in await agent.shortlist("Hi")] == ["We open at nine."]


async def test_saywell_front_ends(open_server, plugin):
    served = []
    front_end = doing(serve=lambda server, options: served.append((server, options)))
    front_end.app = lambda server, options: "an application"
    server = await open_server(plugins=[plugin(front_end)])
    await server.serve(front_end="mine", queue="support")
    assert served == [(server, {"queue": "support"})]
    assert await server.app(front_end="mine") == "an application"


def test_saywell_commands(plugin, monkeypatch):
    command = click.Command("mine", callback=lambda: click.echo("Ahoy."))
    monkeypatch.setitem(vars(cli.main), "_registry", Registry([plugin(command)]))
    assert CliRunner().invoke(cli.main, ["mine"]).output == "Ahoy.\n"
