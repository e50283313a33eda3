from itertools import count

import pytest

import saywell as p
from saywell.testing import PromptBuilderContract, ScriptedModel, installed
from tests.contracts.judging import assert_caught

TASK, GUIDE, IDENTITY = "responder.task_description", "responder.example_guide", "shared.agent_identity"
CHANGES = {"replace": {IDENTITY: "You are {name}."}, "append": {TASK: "Use no emoji."}, "veto": [GUIDE]}


class TestOverrides(PromptBuilderContract):
    def make(self, tmp_path):
        return installed("prompt_builders", "overrides", settings=CHANGES)


async def test_overrides_adapts_a_prompt_from_settings_alone(open_agent):
    model = ScriptedModel(["Hello."])
    agent = await open_agent(
        model, server={"prompts": {"*": "overrides"}, "settings": {"overrides": CHANGES}}
    )
    reply = await (await agent.create_session()).send("Hi")

    system, originals = model.requests[0].system, installed("default_prompts", "default").templates("react")
    assert system.startswith("You are Ada.\n\n")
    assert f"{originals[TASK]}\nUse no emoji." in system
    assert originals[GUIDE] not in system
    assert len(reply.report.overrides) == 3


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({}, "nothing to change"),
        ({"veto": ["responder.example_guid"]}, f"did you mean '{GUIDE}'"),
        ({"replace": {IDENTITY: "You are {nmae}."}}, "did you mean 'name'"),
        ({"append": {TASK: "Sign as {name}."}}, "no such prop"),
        ({"append": {TASK: "Smile."}, "veto": [TASK]}, "both changed and vetoed"),
        ({"vetoes": [TASK]}, "vetoes"),
    ],
)
async def test_a_slip_in_overrides_stops_start_up(open_server, changes, complaint):
    with pytest.raises(p.ConfigurationError, match=complaint):
        await open_server(prompts={"*": "overrides"}, settings={"overrides": changes})


numbers = count()


@pytest.mark.parametrize(
    ("adapt", "caught_by", "error"),
    [
        (lambda self, name, template, props: template + "{tone}", "known_placeholders", p.PromptError),
        (lambda self, name, template, props: [template], "known_placeholders", p.PromptError),
        (lambda self, name, template, props: props["rules"], "does_not_know", p.PromptError),
        (lambda self, name, template, props: " ".join(props.values()), "props_stay_out", AssertionError),
        (lambda self, name, template, props: f"{next(numbers)}", "arguments_alone", AssertionError),
        (lambda self, name, template, props: f"{id(self)}", "arguments_alone", AssertionError),
        (lambda self, name, template, props: p.VETO if name == "task" else None, "changes", AssertionError),
    ],
)
def test_a_broken_builder_is_caught(adapt, caught_by, error, tmp_path):
    broken = type("Broken", (p.PromptBuilder,), {"adapt_section": adapt})
    assert_caught(PromptBuilderContract, broken, caught_by, tmp_path, error)
