import asyncio

import pytest

import saywell as p
from saywell.records import Completion, Usage
from saywell.testing import ScriptedModel, match
from tests.support.agents import WordEmbedder, ask, plugin


class ByWord:
    async def count(self, text):
        return text.count("word")


class Warmable(ScriptedModel):
    warmed = ()

    async def warm(self, request):
        self.warmed += (request,)
        return Completion(text="", model="scripted", usage=Usage(input_tokens=9, cache_write_tokens=9))


async def talk(server, session, texts):
    for text in texts:
        reply = await session.send(text)
        await server.idle()
    return reply


def long(count):
    return [f"Turn {number}: " + "word " * 4000 for number in range(count)]


@pytest.mark.parametrize(
    ("effort", "turns"), [("min", 7), ("low", 7), ("medium", 9), ("high", 13), ("max", 17)]
)
async def test_a_history_is_compacted_once_it_passes_its_efforts_allowance(open_server, effort, turns):
    server = await open_server(model := ScriptedModel(lambda _: "Yes."), models={"tokenizer": ByWord()})
    session = await (await server.create_agent("Ada", "Help.", effort=effort)).create_session()
    await talk(server, session, long(turns - 1))
    assert not model.on("compaction")
    await talk(server, session, long(1))
    assert len(model.on("compaction")) == 1


async def test_compaction_keeps_the_last_turns_deletes_nothing_and_survives_a_restart(open_server, tmp_path):
    options = {"store": f"sqlite:///{tmp_path}/chats.db", "models": {"tokenizer": ByWord()}}
    model = ScriptedModel(lambda _: "Yes.", summaries=[{"summary": "They spoke at length."}])
    server = await open_server(model, **options)
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    await talk(server, session, long(9))
    restarted = await open_server(model, **options)
    await restarted.create_agent("Ada", "Help.")
    await (await restarted.get_session(session.id)).send("Still there?")
    summarised, prompt = model.on("compaction")[0].text, model.requests[-1].text
    assert "<summary>They spoke at length.</summary>" in prompt and long(9)[8] in prompt
    assert all((f"Turn {n}:" in summarised) != (f"Turn {n}:" in prompt) for n in range(9))
    assert len(await session.events()) == 30


async def test_slow_or_failing_upkeep_never_holds_up_or_harms_the_session(open_server, caplog):
    class Broken:
        async def finalize(self, aftermath):
            raise RuntimeError

    async def summarise(request):
        await released.wait()
        return {"summary": " "}

    released = asyncio.Event()
    model = ScriptedModel(lambda _: "Yes.", summaries=summarise)
    server = await open_server(
        model, models={"tokenizer": ByWord()}, plugins=[plugin("finalizers", "broken", Broken())]
    )
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    assert {(await session.send(text)).outcome for text in long(12)} == {"delivered"}
    assert len(model.on("compaction")) == 1
    released.set()
    await server.idle()
    await session.send("Hi")
    assert "Turn 0:" in model.on("react")[-1].text
    assert "finalizer 'broken'" in caplog.text and "summary is empty" in caplog.text


async def test_the_prompt_stays_bounded_over_500_turns(open_server):
    server = await open_server(model := ScriptedModel(lambda _: "A fair answer. " * 30))
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    await talk(server, session, ["A question of ordinary length. " * 10] * 500)
    sizes = [len(request.text) for request in model.on("react")]
    assert len(model.on("compaction")) >= 2 and max(sizes[250:]) <= max(sizes[:250]) * 1.02


async def test_a_working_set_above_thirty_is_pruned_to_twenty(open_server):
    def in_view(request):
        return {n for n in range(60) if f"topic{n}." in request.text.rpartition("<rules>")[2]}

    model = ScriptedModel(lambda _: "Yes.", matches=lambda _: {"keep": ["r0", "invented"]})
    server = await open_server(model, models={"embedding.*": WordEmbedder()})
    agent = await server.create_agent("Ada", "Help.")
    for number in range(60):
        await agent.create_policy(f"topic{number}.", id=f"r{number}")
    session = await agent.create_session()
    for number in range(0, 57, 3):
        last = await talk(server, session, [f"topic{number} topic{number + 1} topic{number + 2}"])
        if model.on("matching.rank"):
            break
    sizes = [len(in_view(request)) for request in model.on("react")]
    assert sizes[-2] <= 30 < sizes[-1] and "too many rules in view" in model.on("matching.rank")[0].system
    await session.send(last.report.question)
    assert 20 <= len(in_view(model.requests[-1])) <= 22 and 0 in in_view(model.requests[-1])


async def test_usage_and_cost_are_recorded_by_route_and_model(open_server):
    class Counted:
        config = p.ModelConfig("counted", price=p.Price(input=10, cached=1, output=100))

        async def generate(self, request, on_text=None):
            usage = Usage(input_tokens=1000, cached_tokens=800, output_tokens=10)
            return Completion(text="Hi.", model="big", usage=usage)

    server = await open_server(models={"react": Counted()})
    session = await (await server.create_agent("Ada", "Help.", message_review=True)).create_session()
    reply = await talk(server, session, ["Hi", "Hi"])
    writer, reviewer = sorted(await server.usage(), key=lambda total: total.route)
    assert (writer.route, writer.model, writer.calls, writer.usage.cached_tokens) == ("react", "big", 2, 1600)
    assert writer.cost == pytest.approx(2 * reply.report.cost) == pytest.approx(2 * 3800 / 1e6)
    assert (reviewer.route, reviewer.model, reviewer.cost) == ("review.message", "scripted", None)


async def test_the_cache_is_warmed_only_when_the_next_prefix_is_cold(open_server):
    model = Warmable(lambda _: "Yes.", matches=[match("hard"), match("hard")])
    server = await open_server(model, models={"tokenizer": ByWord(), "embedding.*": WordEmbedder()})
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_observation("Hard", id="hard", trigger_effort="high")
    session = await agent.create_session()
    await talk(server, session, ["At high effort", "Again", "At the usual effort"])
    assert [(r.effort, r.system) for r in model.warmed] == [(p.Effort.MEDIUM, model.on("react")[-1].system)]
    await talk(server, session, long(9))
    assert len(model.warmed) == 2 and "<summary>The conversation" in model.warmed[1].text
    assert sum(total.usage.cache_write_tokens for total in await server.usage()) == 18


async def test_an_ordinary_turn_warms_nothing(open_server):
    server = await open_server(model := Warmable(["Hi."]))
    await ask(await server.create_agent("Ada", "Help."))
    await server.idle()
    assert model.warmed == ()


async def test_what_moderation_has_not_read_is_not_summarised(open_server):
    class Lenient:
        async def moderate(self, text):
            return []

    server = await open_server(
        model := ScriptedModel(), models={"tokenizer": ByWord(), "moderation.customer": Lenient()}
    )
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    await session.take_over()
    for text in long(12):
        await talk(server, session, [text])
        await session.say("Noted.")
    assert model.requests == []
