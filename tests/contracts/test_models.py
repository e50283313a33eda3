import json
from itertools import count

import pytest
from attrs import evolve

from saywell import ModelError, UnusableAnswerError
from saywell.records import Completion, Usage
from saywell.testing import (
    ChatModelContract,
    EmbedderContract,
    PickerContract,
    ScriptedModel,
    call,
    installed_model,
    say,
)
from saywell.testing.doubles import WordEmbedder
from tests.contracts.judging import assert_caught, faulty
from tests.support.wire import KEY, PROVIDERS, Answer, Call, Wire


class OnTheWire:
    @pytest.fixture(autouse=True)
    def _wire(self):
        with Wire() as self.wire:
            yield
        assert not self.wire.rejections


class TestProviders(OnTheWire, ChatModelContract):
    api_key = KEY

    @pytest.fixture(autouse=True, params=PROVIDERS)
    def _provider(self, request):
        self.provider = request.param

    def make(self, tmp_path):
        return installed_model(self.wire.config(self.provider, api_key=KEY))

    def script(self, step):
        self.wire.script(Answer(step.text, calls=[Call(*made) for made in step.calls]))

    def script_fault(self, fault):
        self.wire.script(
            Answer("Half of", fault=503 if fault == "outage" else fault, message=f"Down, {KEY}.")
        )

    def received(self):
        return self.wire.requests[-1].body


class TestScriptedModel(ChatModelContract):
    api_key = KEY

    def make(self, tmp_path):
        self.queue = []
        self.model = ScriptedModel(lambda _: self.queue.pop(0), matches=lambda _: self.queue.pop(0))
        return self.model

    def script(self, step):
        self.queue.append(step)

    def script_fault(self, fault):
        self.queue.append(ModelError("", transient=True) if fault == "outage" else UnusableAnswerError(""))

    def received(self):
        request = self.model.requests[-1]
        calls = [getattr(message, "tool_calls", ()) for message in request.messages]
        return request.text, request.tools, request.answer_format, calls


class TestCatalogue(PickerContract):
    def make(self, tmp_path):
        return installed_model("catalogue")


class TestLocalEmbedder(EmbedderContract):
    def make(self, tmp_path):
        return installed_model("local", "embedding")


class TestHostedEmbedders(OnTheWire, EmbedderContract):
    @pytest.fixture(autouse=True, params=["openai", "compatible"])
    def _provider(self, request):
        self.provider = request.param

    def make(self, tmp_path):
        return installed_model(self.wire.config(self.provider), "embedding")


async def loses_the_last_piece(generate, request, on_text):
    pieces = []
    completion = await generate(request, pieces.append)
    for piece in pieces[:-1] if on_text else ():
        on_text(piece)
    return completion


def altering(change):
    async def fault(generate, request, on_text):
        return change(await generate(request, on_text))

    return fault


def sending(change):
    return lambda generate, request, on_text: generate(change(request), on_text)


def on_error(kind, handle):
    async def fault(generate, request, on_text):
        try:
            return await generate(request, on_text)
        except kind as error:
            return await handle(error, lambda: generate(request, on_text))

    return fault


async def carry_on(error, again):
    return Completion(text="", model="m")


async def retry(error, again):
    return await again()


async def tell_the_key(error, again):
    raise ModelError(f"{KEY} failed", transient=True)


async def give_up(error, again):
    raise ModelError("down")


def with_one_id(completion):
    return evolve(completion, tool_calls=tuple(evolve(made, id="0") for made in completion.tool_calls))


def with_replays_as_text(request):
    replays = [getattr(message, "replay", None) for message in request.messages]
    return evolve(request, system=str(replays))


@pytest.mark.parametrize(
    ("fault", "caught_by"),
    [
        (loses_the_last_piece, "pieces_add_up"),
        (altering(lambda c: evolve(c, text=json.dumps(c.text)[1:-1])), "pieces_add_up"),
        (altering(lambda c: evolve(c, usage=Usage(input_tokens=1, cached_tokens=9))), "pieces_add_up"),
        (altering(lambda c: evolve(c, tool_calls=c.tool_calls[:1])), "tool_calls_keep"),
        (altering(with_one_id), "tool_calls_keep"),
        (sending(lambda request: evolve(request, system="")), "reaches_the_service"),
        (sending(lambda request: evolve(request, answer_format=None)), "form_of_an_answer"),
        (sending(with_replays_as_text), "replay"),
        (on_error(UnusableAnswerError, carry_on), "unfinished"),
        (on_error(ModelError, retry), "outage"),
        (on_error(ModelError, tell_the_key), "outage"),
        (on_error(ModelError, give_up), "outage"),
    ],
)
def test_a_broken_chat_model_is_caught(fault, caught_by, tmp_path):
    suite = TestScriptedModel()
    model = suite.make(tmp_path)
    broken = faulty(lambda: model, "generate", fault)
    assert_caught(TestScriptedModel, broken, caught_by, tmp_path, model=model, queue=suite.queue)


@pytest.mark.parametrize(
    ("text", "caught_by"),
    [("Let me see.", "nothing_but_markers"), ("[[say:0]]", "abstains"), ("", "verdict")],
)
def test_a_broken_picker_is_caught(text, caught_by, tmp_path):
    assert_caught(PickerContract, lambda: ScriptedModel(lambda _: text, reviews=[text]), caught_by, tmp_path)


async def is_not_normalised(embed, texts):
    return [[2 * value for value in vector] for vector in await embed(texts)]


@pytest.mark.parametrize(
    ("fault", "caught_by"),
    [
        (is_not_normalised, "length_one"),
        (lambda embed, texts: embed([text for text in texts if text]), "length_one"),
        (lambda embed, texts: embed(["same"] * len(texts)), "different_texts"),
        (lambda embed, texts: embed(sorted(texts, key=len)), "long_batch"),
        (lambda embed, texts: embed(texts[:100]), "long_batch"),
    ],
)
def test_a_broken_embedder_is_caught(fault, caught_by, tmp_path):
    assert_caught(EmbedderContract, faulty(WordEmbedder, "embed", fault), caught_by, tmp_path)


def test_an_embedder_whose_identity_changes_is_caught(tmp_path):
    numbers = count()

    class Restless(WordEmbedder):
        def __init__(self):
            self.identity = f"words:{next(numbers)}"

    assert_caught(EmbedderContract, Restless, "restart", tmp_path)


def test_scripted_pieces_are_kept_when_a_call_is_added():
    assert (say("One mo", "ment.") + call("find")).as_streamed() == ("One mo", "ment.")
