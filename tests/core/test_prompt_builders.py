from itertools import count

import pytest

import saywell as p
from saywell.testing import ScriptedModel, reject
from tests.support.agents import ask, plugin

Responder = p.PromptSections.Responder


def adapting(section, answer):
    class Mine(p.PromptBuilder):
        def adapt_section(self, name, template, props):
            if name == section:
                return answer(template) if callable(answer) else answer
            return None

    return Mine


@pytest.mark.parametrize("form", ["class", "instance", "name"])
@pytest.mark.parametrize("owner", ["server", "agent"])
async def test_a_builder_replaces_a_section_on_its_route_alone(open_agent, form, owner):
    builder = adapting(p.PromptBuilder.AGENT_IDENTITY, 'Be {name}. Keep {"json": 1} and {{ this }}.')
    prompts = {"prompts": {"react": {"class": builder, "instance": builder(), "name": "mine"}[form]}}
    server = {
        "plugins": [plugin("prompt_builders", "mine", builder())],
        **(prompts if owner == "server" else {}),
    }
    model = ScriptedModel(["Hi."])
    await ask(
        await open_agent(model, message_review=True, server=server, **(prompts if owner == "agent" else {}))
    )
    writer, reviewer = model.requests
    assert writer.system.startswith('Be Ada. Keep {"json": 1} and {{ this }}.\n')
    assert ["Help with deliveries." in request.text for request in (writer, reviewer)] == [False, True]


async def test_any_entry_on_the_agent_beats_the_servers(open_agent):
    server = {"prompts": {"react": adapting(Responder.TASK_DESCRIPTION, "The server's.")}}
    prompts = {"*": adapting(Responder.TASK_DESCRIPTION, "The agent's.")}
    await ask(await open_agent(model := ScriptedModel(["Hi."]), prompts=prompts, server=server))
    assert "The agent's." in model.requests[0].system and "The server's." not in model.requests[0].system


async def test_each_section_is_adapted_once_and_everything_a_model_reads_is_in_one(open_agent):
    class Spy(p.PromptBuilder):
        def adapt_section(self, name, template, props):
            names.append(name)
            return f"§{name}§"

    names = []
    model = ScriptedModel(["Hi.", "Hello."], reviews=[reject("No.")])
    agent = await open_agent(model, message_review=True, prompts={"*": Spy})
    await agent.create_term("Parcel", "A box")
    await agent.create_canned_response("An example.")
    await ask(agent)
    assert all(line[0] == line[-1] == "§" for request in model.requests for line in request.text.split())
    assert names.count(Responder.TASK_DESCRIPTION) == names.count(Responder.EXAMPLES) == 1
    assert {p.PromptBuilder.TERMS, p.PromptBuilder.INTERACTION_HISTORY, Responder.CORRECTION} <= set(names)


async def test_the_history_stays_a_dialogue_inside_a_builders_words(open_agent):
    builder = adapting(p.PromptBuilder.INTERACTION_HISTORY, "So far:\n{history}\nThat is all.")
    session = await (
        await open_agent(model := ScriptedModel(["One.", "Two."]), prompts={"react": builder})
    ).create_session()
    await session.send("first")
    await session.send("second")
    opening, answer, latest = model.requests[-1].messages
    assert [part.text for part in opening.parts] == ["So far:", "<customer>first</customer>"]
    assert answer.text == "One." and latest.parts[1].text.startswith("That is all.")


async def test_the_trace_and_the_record_show_what_a_builder_did(open_agent):
    class Mine(p.PromptBuilder):
        def __init__(self):  # Calls no super, and forwards nothing.
            self.answers = {Responder.EXAMPLES: p.VETO, Responder.TASK_DESCRIPTION: "Be terse."}

        def adapt_section(self, name, template, props):
            return self.answers.get(name)

    agent = await open_agent(model := ScriptedModel(["Hi."]), prompts={"react": Mine})
    await agent.create_canned_response("An example.")
    report = (await ask(agent)).report
    sections = {section.name: section for section in report.calls[0].sections}
    task, examples = sections[Responder.TASK_DESCRIPTION], sections[Responder.EXAMPLES]
    assert (task.action, task.builder, task.text) == ("replaced", "Mine", "Be terse.")
    assert task.original_template.startswith("You are that agent.")
    assert (examples.action, examples.text, examples.props) == (
        "vetoed",
        "",
        {"examples": "<example>An example.</example>"},
    )
    assert sections[Responder.INPUT_GUIDE].action == "kept"
    assert "An example." not in model.requests[0].text
    assert [override.template for override in report.record().overrides] == ["Be terse.", None]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (
            "Be {nmae}",
            "Mine uses {nmae} in the section shared.agent_identity, which has no such prop; did",
        ),
        (7, "Mine returned a int for the section shared.agent_identity"),
        (lambda _: 1 / 0, "Mine raised ZeroDivisionError on the section shared.agent_identity"),
    ],
)
async def test_a_broken_builder_fails_loudly(open_agent, caplog, answer, message):
    agent = await open_agent(
        model := ScriptedModel(["Hi."]), prompts={"react": adapting(p.PromptBuilder.AGENT_IDENTITY, answer)}
    )
    reply = await ask(agent)
    assert (reply.outcome, model.requests) == ("failed", [])
    assert message in reply.error and message in caplog.text


def test_overriding_add_section_is_an_error():
    with pytest.raises(p.PromptError, match="override adapt_section"):
        type("Mine", (p.PromptBuilder,), {"add_section": lambda self, section: None})


@pytest.mark.parametrize("varies", [True, False])
async def test_a_builder_that_varies_is_named_once(open_agent, caplog, varies):
    numbers = count(step=varies)
    builder = adapting(Responder.TASK_DESCRIPTION, lambda template: f"{template} {next(numbers)}")
    agent = await open_agent(ScriptedModel(["Hi."] * 3), prompts={"react": builder})
    replies = [await ask(agent, f"Message {n}") for n in range(3)]
    assert caplog.text.count("Mine varies between calls on the section responder.task_description") == varies
    assert bool(replies[-1].report.warnings) is varies
