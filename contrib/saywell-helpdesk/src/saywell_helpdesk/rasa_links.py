"""Which of a Rasa project's NLU examples lead to which response."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from saywell_helpdesk.files import mappings

_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^\[\]]*\}\])")


def examples_by_intent(documents: Sequence[dict[str, Any]]) -> dict[str, list[str]]:
    examples: dict[str, list[str]] = defaultdict(list)
    for block in (block for document in documents for block in mappings(document.get("nlu"))):
        given = block.get("examples")
        lines = given.splitlines() if isinstance(given, str) else []
        texts = [line.strip()[1:] for line in lines if line.strip().startswith("-")]
        texts += [str(example.get("text", "")) for example in mappings(given)]
        if isinstance(intent := block.get("intent"), str):
            examples[intent] += [plain for text in texts if (plain := _ANNOTATION.sub(r"\1", text).strip())]
    return dict(examples)


def intents_by_response(documents: Sequence[dict[str, Any]]) -> dict[str, list[str]]:
    """Only what opens a rule or story counts: a "yes" further on means nothing without its question."""
    intents: dict[str, list[str]] = defaultdict(list)
    for document in documents:
        for story in (*mappings(document.get("rules")), *mappings(document.get("stories"))):
            unconditional = all(_is_no_form(condition) for condition in mappings(story.get("condition")))
            match mappings(story.get("steps")):
                case [opening, {"action": str(action)}, *_] if unconditional:
                    intents[action] += _intents(opening)
    return dict(intents)


def _intents(step: dict[str, Any]) -> Iterator[str]:
    for choice in mappings(step.get("or")) or [step]:
        if isinstance(choice.get("intent"), str) and not choice.get("entities"):
            yield choice["intent"]


def _is_no_form(condition: dict[str, Any]) -> bool:
    return condition.get("active_loop") in ("null", "~", "")
