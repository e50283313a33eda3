"""The contracts of generation models: those that write, and those that only pick exact responses."""

import json
from collections.abc import Sequence
from typing import Any, Literal

import pytest
from attrs import evolve
from hypothesis import strategies as st

from saywell import records as r
from saywell.contracts import ChatModel
from saywell.errors import ModelError, UnusableAnswerError
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.samples import TEXTS
from saywell.testing.scripted import Step, call, say
from saywell.tools import tool

Fault = Literal["truncation", "refusal", "cut", "outage"]


@tool
async def find_parcel(note: str) -> None:
    """Tracks-a-parcel."""


_QUESTION = r.UserMessage((r.Text("The-first-question", ends_prefix=True), r.Text("A-later-part")))
_REQUEST = r.Request(
    route=r.Route.REACT, effort=r.Effort.MEDIUM, system="The-system-prompt", messages=(_QUESTION,)
)
_WITH_TOOL = evolve(_REQUEST, tools=(find_parcel,))


class ChatModelContract(Contract[ChatModel]):
    """The model talks to a stand-in for its service. Give `make`, `script`, `script_fault` and `received`."""

    api_key: str | None = None
    """The key that `make` uses, if any."""

    def script(self, step: Step) -> None:
        """Queue an answer: `step.text`, and `step.calls`, each a tool's name and its arguments as JSON."""
        raise NotImplementedError

    def script_fault(self, fault: Fault) -> None:
        """Queue an answer that reaches the token limit, is refused, stops with no proper end, or is a 503.

        Have the 503 repeat the key, as some services do.
        """
        raise NotImplementedError

    def received(self) -> object:
        """The last request that reached the service, in any form: its `str` is searched."""
        raise NotImplementedError

    @for_all(words=st.lists(TEXTS.map(lambda text: text[:80]), max_size=3), streamed=st.booleans())
    def test_the_text_is_unchanged_and_its_pieces_add_up(
        self, subject: Blocking, words: list[str], streamed: bool
    ) -> None:
        self.script(step := say("Hello ", *words, "."))
        completion = _generate(subject, _REQUEST, streamed)
        assert (completion.text, completion.tool_calls) == (step.text, ())

    @for_all(notes=st.lists(TEXTS, min_size=1, max_size=3), streamed=st.booleans())
    def test_tool_calls_keep_their_order_and_arguments(
        self, subject: Blocking, notes: list[str], streamed: bool
    ) -> None:
        self.script(sum((call(find_parcel, note=note) for note in notes), say("One moment.")))
        completion = _generate(subject, _WITH_TOOL, streamed)
        made = [(made.name, json.loads(made.arguments)) for made in completion.tool_calls]
        assert (completion.text, made) == ("One moment.", [("find_parcel", {"note": note}) for note in notes])
        assert len({made.id for made in completion.tool_calls} - {""}) == len(notes), "Ids must differ."

    def test_all_of_a_conversation_with_tools_reaches_the_service(self, subject: Blocking) -> None:
        self.script(say("Let-me-look") + call(find_parcel, note="The-argument"))
        self.script(say("Friday."))
        first = _generate(subject, _WITH_TOOL, streamed=True)
        said = r.AssistantMessage(first.text, first.tool_calls, first.replay)
        results = r.UserMessage((r.ToolOutput(first.tool_calls[0].id, "The-result"), r.Text("The-update")))
        assert _generate(subject, evolve(_WITH_TOOL, messages=(_QUESTION, said, results))).text == "Friday."
        sent = "The-system-prompt Tracks-a-parcel The-first-question A-later-part Let-me-look The-argument"
        for part in (*sent.split(), "The-result", "The-update"):
            assert part in str(self.received())

    def test_another_models_replay_is_left_out(self, subject: Blocking) -> None:
        said = r.AssistantMessage("Said-before", replay=r.Replay("another", ({"text": "Foreign-thought"},)))
        self.script(say("Yes."))
        _generate(subject, evolve(_REQUEST, messages=(_QUESTION, said, _QUESTION)))
        assert "Said-before" in str(self.received())
        assert "Foreign-thought" not in str(self.received())

    def test_the_form_of_an_answer_is_asked_for(self, subject: Blocking) -> None:
        properties = {"is_on_time": {"type": "boolean"}}
        schema = {"type": "object", "properties": properties, "required": [*properties]}
        form = r.AnswerFormat("timing", schema | {"additionalProperties": False})
        self.script(say('{"is_on_time": true}'))
        completion = _generate(subject, evolve(_REQUEST, route=r.Route.RANK, answer_format=form))
        assert json.loads(completion.text) == {"is_on_time": True}
        assert "is_on_time" in str(self.received())

    def test_an_unfinished_answer_is_never_a_completion(self, subject: Blocking) -> None:
        errors: dict[Fault, type[ModelError]] = {
            "truncation": UnusableAnswerError,
            "refusal": UnusableAnswerError,
            "cut": ModelError,
        }
        for fault, error in errors.items():
            for streamed in (False, True):
                self.script_fault(fault)
                with pytest.raises(error):
                    _generate(subject, _REQUEST, streamed)

    def test_an_outage_is_one_attempt_worth_repeating_and_shows_no_key(self, subject: Blocking) -> None:
        for streamed in (False, True):
            self.script_fault("outage")
            self.script(say("Back again."))
            with pytest.raises(ModelError) as raised:
                _generate(subject, _REQUEST, streamed)
            assert raised.value.transient
            assert not self.api_key or self.api_key not in str(raised.value)
            assert _generate(subject, _REQUEST, streamed).text == "Back again."


class PickerContract(Contract[ChatModel]):
    """For a provider with `writes=False`. Give `make`."""

    @for_all(question=TEXTS, scores=st.lists(st.floats(-1, 1), max_size=5), streamed=st.booleans())
    def test_it_says_nothing_but_markers_on_offer(
        self, subject: Blocking, question: str, scores: list[float], streamed: bool
    ) -> None:
        completion = _generate(subject, _offering(question, scores), streamed)
        assert not completion.tool_calls
        assert set(completion.text.split()) <= {f"[[say:{n}]]" for n in range(len(scores))}

    def test_it_picks_a_clear_answer_and_abstains_without_one(self, subject: Blocking) -> None:
        assert _generate(subject, _offering("When do you open?", [0.99, 0.1])).text == "[[say:0]]"
        assert _generate(subject, _offering("When do you open?", [0.02, 0.01])).text == ""

    def test_it_gives_no_verdict(self, subject: Blocking) -> None:
        with pytest.raises(ModelError):
            _generate(subject, evolve(_REQUEST, route=r.Route.REVIEW_MESSAGE))


def _offering(question: str, scores: list[float]) -> r.Request:
    async def search(text: str) -> Sequence[r.Offer]:
        return [r.Offer(f"[[say:{n}]]", score, score) for n, score in enumerate(sorted(scores, reverse=True))]

    return evolve(_REQUEST, question=question, search=search)


def _generate(model: Blocking, request: r.Request, streamed: bool = False) -> r.Completion:
    """With the checks that hold for every completion."""
    pieces: list[Any] = []
    completion = model.generate(request, pieces.append if streamed else None)
    assert isinstance(completion, r.Completion)
    assert completion.model, "Usage is recorded under the model's name."
    assert not streamed or "".join(pieces) == completion.text
    usage = completion.usage
    assert 0 <= usage.cached_tokens + usage.cache_write_tokens <= usage.input_tokens
    assert 0 <= usage.reasoning_tokens <= usage.output_tokens
    return completion
