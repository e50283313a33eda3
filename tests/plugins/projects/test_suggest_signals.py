import csv
import json

import pytest
import yaml

from tests.support import authoring
from tests.support.authoring import append, on, replace, saywell
from tests.support.wire import PROVIDERS, Answer, Wire

shop, wire_key = authoring.shop, authoring.wire_key


@pytest.fixture
def wire():
    with Wire() as wire:
        yield wire


def suggest(shop, wire, *options, provider="compatible"):
    return saywell("suggest-signals", shop, *on(wire, provider), *options)


def proposing(*signals):
    return {"situation": "They want something.", "signals": signals}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_suggestions_go_to_a_file_of_their_own(shop, wire, provider):
    before = (shop / "responses.yaml").read_bytes()
    wire.script(proposing("wrong size, what now"))
    assert suggest(shop, wire, "-r", "returns", provider=provider).exit_code == 0
    (row,) = yaml.safe_load((shop / "suggested-signals.yaml").read_text(encoding="utf-8"))
    assert (row["id"], row["source"], row["signals"]) == (
        "returns",
        "responses.yaml, line 1",
        ["wrong size, what now"],
    )
    assert (shop / "responses.yaml").read_bytes() == before

    (request,) = wire.requests
    material, _ = json.JSONDecoder().raw_decode(request.turns[-1][1])
    assert request.rejection is None
    assert material["reply"]["existing_signals"] == ["can I send it back", "it doesn't fit"]
    assert "Standard delivery is free." in [other["text"] for other in material["neighbouring_replies"]]


@pytest.mark.parametrize("name", ["review.csv", "review.yaml"])
def test_nothing_goes_live_even_if_the_file_is_loaded(shop, wire, name):
    wire.script(proposing("one"), proposing("two"))
    suggest(shop, wire, "-r", "returns", "-r", "delivery", "-o", shop / name)
    replace(shop / "agent.yaml", "[responses.yaml]", f"[responses.yaml, {name}]")
    assert saywell("check", shop).stdout.startswith("5 responses and 2 rules: 0 errors")


def test_what_is_unfit_is_dropped_and_no_cell_is_a_formula(shop, wire):
    append(shop / "responses.yaml", "- {id: sum, template: '=1+1 is two'}")
    unfit = ["How much is shipping?", " ", "x" * 400, "where is {{ order }}", "Add  these up"]
    wire.script(proposing("=add these\nup", *unfit, "one | two", "three", "four"))
    suggest(shop, wire, "-r", "sum", "--count", "3", "-o", shop / "review.csv")
    with (shop / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["template"], row["signals"]) == ("'=1+1 is two", "add these up\none, two\nthree")


def test_it_asks_about_the_barest_first_and_keeps_what_it_has_when_the_model_fails(shop, wire):
    wire.script(proposing("can I pay in instalments"), "not JSON", Answer(fault=404))
    done = suggest(shop, wire)
    assert done.exit_code == 1 and "Wrote suggestions for 1 response" in done.stdout
    assert [row["id"] for row in yaml.safe_load((shop / "suggested-signals.yaml").read_text())] == [
        "pay-later"
    ]


def test_an_unreadable_answer_is_named_and_the_rest_go_on(shop, wire):
    wire.script("not JSON", proposing("still no parcel"))
    done = suggest(shop, wire, "--limit", "2")
    assert done.exit_code == 1 and "unreadable for pay-later" in done.stderr
    assert "still no parcel" in (shop / "suggested-signals.yaml").read_text()


def test_it_refuses_before_calling_a_model(shop, wire):
    assert "already there" in suggest(shop, wire, "-o", shop / "responses.yaml").stderr
    assert "did you mean 'returns'" in suggest(shop, wire, "-r", "retruns").stderr
    assert "takes a chat model" in saywell("suggest-signals", shop).stderr
    assert "takes a chat model" in saywell("suggest-signals", shop, "--model", "catalogue").stderr
    assert not wire.requests
