import asyncio

import pytest

from saywell.testing import ScriptedModel
from saywell.testing.scripted import match
from saywell_plugins.projects import open_project
from tests.support import authoring
from tests.support.authoring import append, replace, saywell, saywell_json

shop = authoring.shop


def fate(shop, message, response, *options):
    return saywell_json("explain", shop, message, "-r", response, *options)["responses"][0]


def test_the_overview_names_the_relevant_response_that_a_missing_field_kept_out(shop):
    done = saywell("explain", shop, "where is my parcel")
    shown, left_out = done.stdout.split("Not shown to the writer:")
    assert "delivery" in shown
    assert "on-its-way (responses.yaml, line 10)" in left_out
    assert "It needs eta" in left_out and "canned_response_fields" in left_out
    assert "by the model" not in done.stdout


def test_it_needs_no_key_and_leaves_the_store_alone(shop, tmp_path):
    append(shop / "agent.yaml", "model: {model: anthropic, api_key_env: NOT_SET}\nretention_days: 1")
    assert saywell("explain", shop, "hello").exit_code == 0
    assert not list(tmp_path.rglob("sessions.db"))


def test_suppositions_bring_responses_in(shop):
    assert fate(shop, "where is it", "on-its-way", "--field", "eta=Friday")["status"] == "shown"
    assert "credit was not judged" in fate(shop, "can I pay later", "pay-later")["why"]
    assert "its rule matched" in fate(shop, "can I pay later", "pay-later", "--match", "credit")["why"]


def test_a_draft_gives_the_reviewers_fate_too(shop):
    found = saywell_json("explain", shop, "postage?", "-r", "delivery", "--draft", "Delivery is free.")
    assert [(item["reader"], item["rank"]) for item in found["responses"]] == [("writer", 1), ("reviewer", 1)]


@pytest.mark.parametrize(
    ("row", "setting", "options", "status", "words"),
    [
        ("valid_until: 2020-05-01", "", (), "expired", "2020-05-01"),
        ("valid_from: 2031-05-01", "", ("--today", "2030-01-01"), "not_yet_valid", "2031-05-01"),
        ("locale: fr", "", ("--locale", "de"), "other_locale", "It is for fr, and the locale was de"),
        ("variant_of: returns\n  locale: fr", "", (), "other_locale", "Its variant returns"),
        ("status: draft", "", (), "out_of_scope", "status"),
        ("", "approved_only: true", (), "not_exact", "`exact`"),
        ("", "limits: {max_canned_responses: 1}", (), "outranked", "Rank 3, and the writer gets 1"),
        ("", "effort: low\nlimits: {max_unranked_canned_responses: 1}", (), "capped", "LOW effort"),
    ],
)
def test_each_obstacle_is_put_in_words(shop, row, setting, options, status, words):
    (shop / "more.yaml").write_text(f"- template: Our shop is in Leeds.\n  id: new\n  {row}\n")
    replace(shop / "agent.yaml", "[responses.yaml]", f"[responses.yaml, more.yaml]\n{setting}")
    found = fate(shop, "is return postage free", "new", *options)
    assert found["status"] == status
    assert words in f"{found['why']} {found['fix']}"


def test_it_names_what_crowded_a_response_out(shop):
    append(shop / "agent.yaml", "limits: {max_canned_responses: 1}")
    found = fate(shop, "how much is shipping", "delivery", "--match", "credit")
    assert (found["status"], found["because"]) == ("crowded_out", ["pay-later"])
    assert "pay-later" in found["why"]


def test_with_no_model_it_shows_the_answer_or_why_there_is_none(shop):
    assert (
        "Reply:    Standard delivery is free."
        in saywell("explain", shop, "how much is shipping", "--no-model").stdout
    )
    assert "add a signal" in saywell("explain", shop, "who won the cup", "--no-model").stdout


def test_with_no_model_a_rules_example_is_not_said_to_need_only_exact(shop):
    assert fate(shop, "where is it", "on-its-way", "--no-model")["fix"] == "Give the agent a model."


def test_a_past_turn_is_explained_with_the_catalogue_as_it_was(shop):
    async def talk():
        model = ScriptedModel(["[[say:returns]]"], matches=[match()])
        async with open_project(shop, models={"*": model}) as project:
            return (await (await project.agent.create_session()).send("can I send it back")).report.turn_id

    turn = asyncio.run(talk())
    (shop / "responses.yaml").write_text("not a catalogue")
    assert "within 30 days.  [inserted]" in saywell("explain", shop, "--turn", turn).stdout
    asked = saywell("explain", shop, "--turn", turn, "-r", "pay-later").stdout
    assert "credit was not matched, by the model" in asked
    assert "Reviewer: No reviewer was asked" in asked


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("where", "is", "it"),
        (".",),
        ("hi", "--field", "eta"),
        ("--turn", "t", "--match", "track"),
        ("hi", "--today", "1/2"),
    ],
)
def test_wrong_arguments_get_a_usage_error(arguments):
    assert saywell("explain", *arguments).exit_code == 2


def test_a_misspelt_rule_or_response_gets_the_nearest(shop):
    assert "did you mean 'credit'" in saywell("explain", shop, "hi", "--match", "credti").stderr
    assert "did you mean 'returns'" in saywell("explain", shop, "hi", "-r", "retruns").stdout
