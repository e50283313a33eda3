import asyncio
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saywell as p
from saywell.records import Route
from saywell.routing import RouteTable, parse_selectors
from saywell.testing import ScriptedModel, match
from tests.support.agents import ask

PROMPT_ROUTES = ["react", "matching.rank", "review.message", "review.tools", "compaction"]
OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
QUALIFIERS = [
    (o, e) for o in OPERATORS for e in p.Effort if any(OPERATORS[o](other, e) for other in p.Effort)
]
selectors = st.lists(
    st.tuples(
        st.sampled_from(["*", "review.*", "embedding.*", "review.tools", "react", "embedding.rules"]),
        st.none() | st.sampled_from(QUALIFIERS),
    ),
    max_size=5,
    unique=True,
)


def spelt(selector):
    pattern, qualifier = selector
    return f"{pattern}[effort{qualifier[0]}{qualifier[1].name.lower()}]" if qualifier else pattern


def best(owned, route, effort):
    """The reference: one owner's best entries, more than one if they tie."""
    ranked = []
    for pattern, qualifier in owned:
        efforts = [e for e in p.Effort if not qualifier or OPERATORS[qualifier[0]](e, qualifier[1])]
        ways = [
            pattern == route,
            pattern == f"{route.split('.')[0]}.*",
            pattern == "*" and route in PROMPT_ROUTES,
        ]
        if any(ways) and effort in efforts:
            ranked.append(((ways.index(True), len(efforts)), spelt((pattern, qualifier))))
    return [text for rank, text in ranked if rank == min(ranked)[0]]


@given(selectors, selectors)
@settings(max_examples=300)
def test_precedence_agrees_with_the_reference(on_server, on_agent):
    def table(owner, owned, inherited=None):
        return RouteTable(parse_selectors({spelt(s): (owner, spelt(s)) for s in owned}, "models"), inherited)

    cells = [(route, effort) for route in Route for effort in p.Effort]
    if any(len(best(owned, *cell)) > 1 for owned in (on_server, on_agent) for cell in cells):
        with pytest.raises(p.ConfigurationError, match="tie"):
            table("agent", on_agent, table("server", on_server))
        return
    routes = table("agent", on_agent, table("server", on_server))
    for cell in cells:
        winners = [("agent", text) for text in best(on_agent, *cell)] + [
            ("server", t) for t in best(on_server, *cell)
        ]
        assert routes.get(*cell) == next(iter(winners), None)


@pytest.mark.parametrize("argument", ["models", "prompts"])
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["review.mesage"], "did you mean 'review.message'"),
        (["review"], r"did you mean 'review.\*'"),
        (["react[effort=hi]"], "did you mean 'high'"),
        (["react[speed=high]"], "not a route selector"),
        (["react[effort<min]"], "never match"),
        (["react[effort>=high]", "react[effort>medium]"], "tie for react at HIGH effort; remove one"),
    ],
)
async def test_a_bad_selector_is_an_error_at_start_up(open_server, argument, keys, message):
    value = ScriptedModel() if argument == "models" else p.PromptBuilder
    with pytest.raises(p.ConfigurationError, match=message):
        await open_server(**{argument: dict.fromkeys(keys, value)})


@pytest.mark.parametrize("selector", ["embedding.rules", "embedding.*", "tokenizer", "moderation.*"])
async def test_a_builder_on_a_route_without_a_prompt_is_an_error(open_server, selector):
    with pytest.raises(p.ConfigurationError, match="carries no prompt"):
        await open_server(prompts={selector: p.PromptBuilder})


async def test_each_call_goes_to_its_routes_model_at_the_turns_effort(open_server):
    usual, reviewer, strong = ScriptedModel(matches=[match("r")]), ScriptedModel(), ScriptedModel(["Hi."])
    server = await open_server(usual, models={"review.*": reviewer, "react[effort=high]": ScriptedModel()})
    agent = await server.create_agent(
        "Ada", "Help.", message_review=True, models={"react[effort>low]": strong}
    )
    await agent.create_observation("Hard", id="r", trigger_effort="high")
    await ask(agent)
    assert [[r.route for r in m.requests] for m in (usual, strong, reviewer)] == [
        ["matching.rank"],
        ["react"],
        ["review.message"],
    ]


async def test_an_unrouted_prompt_goes_to_the_writers_model_and_never_to_a_key_in_the_environment(
    monkeypatch,
):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    async with p.Server(models={"react": (model := ScriptedModel(["Hi."]))}, store="memory") as server:
        await ask(await server.create_agent("Ada", "Help.", message_review=True))
    assert [request.route for request in model.requests] == ["react", "review.message"]


def configured(model, **options):
    model.config = p.ModelConfig("scripted:main", **options)
    return model


async def test_transient_errors_are_retried_a_bounded_number_of_times_then_the_fallback_answers(open_agent):
    main = ScriptedModel(lambda _: p.ModelError("busy: secret-key-1", transient=True, retry_after=0))
    agent = await open_agent(
        configured(main, retries=3, api_key="secret-key-1", fallback=ScriptedModel(["Spare."]))
    )
    reply = await ask(agent)
    assert (reply.text, len(main.requests)) == ("Spare.", 4)
    assert reply.report.calls[0].error == "scripted:main failed on the route react: busy: [key]"
    assert "secret" not in reply.report.to_json() + repr(main.config)


async def test_a_stalled_model_or_embedder_gives_a_named_error(open_agent):
    class Stalled:
        identity, config = "stalled", p.ModelConfig("stalled", timeout=0.05)

        async def embed(self, texts):
            await asyncio.Event().wait()

    assert (
        "route react: no answer within 0.05 s"
        in (await ask(await open_agent(configured(ScriptedModel(delay=60), timeout=0.05)))).error
    )
    agent = await open_agent(server={"models": {"embedding.*": Stalled()}})
    await agent.create_canned_response("Hello.")
    with pytest.raises(p.ModelError, match=r"embedding\.responses: no answer within"):
        await agent.prepare()


async def test_a_rate_limit_holds_calls_back_on_each_route_apart(open_agent):
    agent = await open_agent(
        model := configured(ScriptedModel(lambda _: "Hi."), rate_limit=1, timeout=0.2), message_review=True
    )
    assert [(await ask(agent)).outcome for _ in range(2)] == ["delivered", "failed"]
    assert [request.route for request in model.requests] == ["react", "review.message"]
