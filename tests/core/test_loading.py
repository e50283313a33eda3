"""Outside plugins, installed as real distributions."""

from importlib import import_module

import pytest

import saywell as p
from saywell.testing import ScriptedModel, call
from tests.support.distributions import install  # noqa: F401

# ruff: noqa: F811

BLAMED = r"plugin 'acme' \(acme-dist\)"


def offering(hook, *components, above=""):
    return f"{above}\n@hookimpl\ndef saywell_{hook}():\n    return [{', '.join(components)}]\n"


async def reply_of(agent, text="Where is my parcel?"):
    return await (await agent.create_session()).send(text)


BUILDER = 'Component("mine", lambda _: p.PromptBuilder())'
UNLOADABLE = {
    "fails on import": ("import no_such_sdk", "ModuleNotFoundError: No module named 'no_such_sdk'"),
    "exits on import": ("raise SystemExit(3)", "SystemExit"),
    "has a syntax error": ("def", "SyntaxError"),
    "misspells a hook": (offering("prompt_builder", BUILDER), "did you mean 'saywell_prompt_builders'"),
    "forgets the decorator": ("def saywell_prompt_builders(): return []", "lacks the @hookimpl"),
    "has no hooks": ("", "provides nothing"),
    "has an async hook": ("@hookimpl\nasync def saywell_prompt_builders(): return []", "is async"),
    "has an async generator": ("@hookimpl\nasync def saywell_prompt_builders(): yield", "is async"),
    "takes an argument": ("@hookimpl\ndef saywell_prompt_builders(server): return []", "server"),
    "raises in a hook": (offering("prompt_builders", "1 / 0"), "ZeroDivisionError"),
    "yields the wrong type": (offering("prompt_builders", "p.PromptBuilder()"), "must yield Component"),
    "yields no provider": (offering("route_models", BUILDER), "must yield Provider"),
    "returns nothing": ("@hookimpl\ndef saywell_prompt_builders(): pass", "must yield Component"),
}


@pytest.mark.parametrize("fault", UNLOADABLE)
async def test_a_plugin_that_does_not_load_is_named_and_stops_only_a_server_that_wants_it(
    fault, install, open_server, caplog
):
    source, complaint = UNLOADABLE[fault]
    install("acme", source)
    install("sound", offering("prompt_builders", BUILDER.replace("mine", "sound")))

    for wanting in ({"plugins": ["acme"]}, {"plugins": ["acme-dist"]}, {"prompts": {"*": "mine"}}):
        with pytest.raises(p.PluginError, match=f"(?s){BLAMED} did not load: .*{complaint}"):
            await open_server(**wanting)
    server = await open_server(prompts={"*": "sound"})
    assert [plugin.distribution for plugin in server.plugins if plugin.error] == ["acme-dist"]
    assert "(acme-dist) is not in use, and did not load" in caplog.text


async def test_a_disabled_plugin_is_not_even_imported(install, open_server, caplog):
    install("acme", "import no_such_sdk")
    await open_server(disable=["acme"])
    assert "acme" not in caplog.text


UNOPENABLE = """
class Unopenable(p.PromptBuilder):
    async def __aenter__(self): raise OSError("no licence")
    async def __aexit__(self, *_): pass
async def later(setup): return p.PromptBuilder()
"""


@pytest.mark.parametrize(
    ("factory", "complaint"),
    [
        ("lambda _: 'formal'", "made a str, which is not a PromptBuilder"),
        ("lambda _: p.PromptBuilder", "return an instance"),
        ("lambda _: 1 / 0", "could not be made: ZeroDivisionError"),
        ("later", "has an async factory"),
        ("lambda _: Unopenable()", "could not be opened: OSError: no licence"),
    ],
)
async def test_a_factory_runs_only_if_chosen_and_its_fault_is_named(factory, complaint, install, open_server):
    install("acme", offering("prompt_builders", f'Component("mine", {factory})', above=UNOPENABLE))
    await open_server(plugins=["acme"])
    with pytest.raises(p.PluginError, match=f"{BLAMED} .*{complaint}"):
        await open_server(prompts={"*": "mine"})


async def test_a_provider_that_makes_the_wrong_type_is_named(install, open_server):
    install("acme", offering("route_models", 'Provider("mine", generation=lambda *_: object())'))
    with pytest.raises(p.PluginError, match=f"{BLAMED} made a object, which is not a ChatModel"):
        await open_server("mine")


async def test_a_clash_names_both_distributions_and_disabling_either_ends_it(install, open_server):
    install("acme", offering("prompt_builders", BUILDER))
    install("zenith", offering("prompt_builders", BUILDER))
    with pytest.raises(p.PluginError, match=rf"\(zenith-dist\) has the same name as one from {BLAMED}"):
        await open_server()
    await open_server(disable=["acme"], prompts={"*": "mine"})
    await open_server(disable=["zenith-dist"], prompts={"*": "mine"})
    with pytest.raises(p.ConfigurationError, match="name its plugin, 'acme'"):
        await open_server(disable=["mine"])


async def test_a_clash_with_a_built_in_names_both(install, open_server):
    install("acme", offering("vector_stores", 'Component("exact", lambda _: None)'))
    with pytest.raises(p.PluginError, match=rf"{BLAMED} has the same name .* 'vector_stores' \(saywell\)"):
        await open_server()


@pytest.mark.parametrize("replacer", ["acme", "zenith"])
async def test_one_outside_plugin_replaces_another_whatever_they_are_called(replacer, install, open_server):
    install("middle", offering("prompt_builders", BUILDER))
    install(replacer, offering("prompt_builders", 'Component("mine", lambda _: 1 / 0, replaces=True)'))
    await open_server(prompts={"*": "mine"})
    with pytest.raises(p.PluginError, match=f"{replacer}-dist.*ZeroDivisionError"):
        await open_server(prompts={"*": "mine"}, plugins=[replacer])


async def test_two_replacements_of_one_component_clash(install, open_server):
    for name in ("acme", "zenith"):
        install(name, offering("vector_stores", 'Component("exact", lambda _: None, replaces=True)'))
    with pytest.raises(p.PluginError, match=f"zenith-dist.*{BLAMED}; both replace it"):
        await open_server(plugins=["acme", "zenith"])


async def test_an_installed_plugin_may_be_enabled_by_its_module(install, open_server):
    module = import_module(install("acme", offering("prompt_builders", BUILDER)))
    server = await open_server(plugins=[module])
    assert [plugin.status for plugin in server.plugins if "acme" in plugin.name] == ["enabled"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"plugins": ["acne"]}, "did you mean 'acme'"),
        ({"disable": ["groundng"]}, "did you mean 'grounding'"),
        ({"plugins": [p.PromptBuilder]}, "provides nothing"),
        ({"disable": ["selection"]}, "No selector is the default"),
        ({"settings": {"mine": {"tone": "dry"}}}, "No component called 'mine' takes settings"),
    ],
)
async def test_a_slip_in_choosing_plugins_is_explained(options, complaint, install, open_server):
    install("acme", offering("prompt_builders", BUILDER))
    with pytest.raises(p.ConfigurationError, match=complaint):
        await open_server(**options)


FAULTY_REVIEWER = """
class Faulty:
    role = {role!r}
    async def review(self, case, models): {body}
    async def review_calls(self, case, models): {body}
"""


@pytest.mark.parametrize(
    "body", ["raise KeyError('oops')", "return None", "return True", "raise TimeoutError"]
)
@pytest.mark.parametrize("role", ["screen", "judge"])
@pytest.mark.parametrize("streamed", [False, True])
async def test_a_reviewer_that_fails_lets_no_draft_through(role, body, streamed, install, open_agent):
    faulty = FAULTY_REVIEWER.format(role=role, body=body)
    install("acme", offering("reviewers", 'Component("mine", lambda _: Faulty())', above=faulty))
    model = ScriptedModel(lambda request: "Unchecked words. And more.")
    agent = await open_agent(model, reviewers=["mine", "message"], message_review=role == "judge")
    session = await agent.create_session()
    if streamed:
        assert "".join([piece async for piece in session.stream("Hi")]) == agent.profile.fallback
    else:
        reply = await session.send("Hi")
        assert (reply.text, reply.outcome) == (agent.profile.fallback, "failed")
        assert "(acme-dist)" in reply.report.error
    assert "Unchecked" not in str(await session.events())


async def test_a_tool_reviewer_that_fails_lets_no_call_run(install, open_agent):
    refunds = []

    @p.tool(consequential=True)
    async def refund() -> None:
        """Pay it back."""
        refunds.append("paid")

    faulty = FAULTY_REVIEWER.format(role="judge", body="raise KeyError('oops')")
    install("acme", offering("reviewers", 'Component("mine", lambda _: Faulty())', above=faulty))
    agent = await open_agent(ScriptedModel([call(refund), "Done."]), reviewers=["mine"])
    await agent.create_policy("Refund on request", tools=[refund])
    reply = await reply_of(agent)
    assert (reply.outcome, refunds) == ("failed", [])
    assert "(acme-dist)" in reply.report.error


STAND_INS = """
from saywell.records import PASS, Section
from saywell.testing.doubles import PlainVectorStore, WordIndex

used = []

class Selector:
    async def index(self, collection, entries, embedder, vectors):
        used.append("index")
        return WordIndex(entries)

class Reviewer:
    role = "judge"
    async def review(self, case, models):
        used.append("review")
        return PASS

class Prompts:
    tags = frozenset()
    def templates(self, route): return {"mine": "Answer this: {case}"}
    def sections(self, case):
        used.append("sections")
        return [Section("mine", "Answer this: {case}", {"case": type(case).__name__})]

class Vectors(PlainVectorStore):
    async def search(self, *arguments):
        used.append("search")
        return await super().search(*arguments)
"""
REPLACEABLE = pytest.mark.parametrize(
    ("hook", "built_in", "stand_in"),
    [
        ("selectors", "relevance", "Selector"),
        ("reviewers", "message", "Reviewer"),
        ("default_prompts", "default", "Prompts"),
        ("vector_stores", "exact", "Vectors"),
    ],
)


@pytest.fixture
def requests_of_a_turn(open_agent):
    async def run(**server):
        model = ScriptedModel(["It is on its way."])
        agent = await open_agent(model, server=server, message_review=True)
        for n in range(12):
            await agent.create_canned_response(f"Your parcel is at depot number {n}.")
        assert (await reply_of(agent)).text == "It is on its way."
        return [request.text for request in model.requests]

    return run


@REPLACEABLE
async def test_a_built_in_is_disabled_and_another_takes_its_place(
    hook, built_in, stand_in, install, requests_of_a_turn
):
    with pytest.raises(p.ConfigurationError):
        await requests_of_a_turn(disable=[built_in])
    component = f'Component("mine", lambda _: {stand_in}(), default=True)'
    module = import_module(install("acme", offering(hook, component, above=STAND_INS)))

    await requests_of_a_turn()
    assert not module.used, "A plugin that is only installed cannot make itself the default."
    await requests_of_a_turn(disable=[built_in], plugins=["acme"])
    assert module.used


@REPLACEABLE
async def test_a_replacement_changes_nothing_until_its_plugin_is_enabled(
    hook, built_in, stand_in, install, requests_of_a_turn
):
    before = await requests_of_a_turn()
    component = f"Component({built_in!r}, lambda _: {stand_in}(), replaces=True)"
    module = import_module(install("acme", offering(hook, component, above=STAND_INS)))

    assert await requests_of_a_turn() == before
    assert not module.used
    await requests_of_a_turn(plugins=["acme"])
    assert module.used
