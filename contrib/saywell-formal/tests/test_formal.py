import pytest

import saywell as p
from saywell.testing import ScriptedModel


async def prompts_of_a_reviewed_turn(**options):
    model = ScriptedModel(["Guten Tag."])
    async with p.Server(models={"*": model}, store="memory", **options) as server:
        agent = await server.create_agent("Ada", "Help with deliveries.", message_review=True)
        await (await agent.create_session()).send("hey")
    return [request.system for request in model.requests]


async def test_installing_it_changes_nothing():
    assert await prompts_of_a_reviewed_turn() == await prompts_of_a_reviewed_turn(disable=["formal"])


async def test_the_writer_is_told_and_the_reviewer_only_if_routed():
    writer, reviewer = await prompts_of_a_reviewed_turn(prompts={"react": "formal"})
    assert "write in English alone" in writer
    assert "formally" not in reviewer

    german = {"formal": {"language": "German"}}
    writer, reviewer = await prompts_of_a_reviewed_turn(prompts={"*": "formal"}, settings=german)
    assert "write in German alone" in writer
    assert "are in German alone" in reviewer


@pytest.mark.parametrize("language", [" ", "{language}"])
async def test_a_language_that_is_no_name_stops_start_up(language):
    with pytest.raises(p.ConfigurationError, match="a language's name"):
        await prompts_of_a_reviewed_turn(prompts={"*": "formal"}, settings={"formal": {"language": language}})
