"""Records as the text of props. Whatever the company did not write itself goes through `inert`."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby
from typing import Any

from saywell import Weight
from saywell.plugin import plain
from saywell.records import (
    AssistantMessage,
    Example,
    Flagged,
    History,
    Message,
    Passage,
    Rule,
    Term,
    Text,
    Tool,
    ToolCall,
    ToolFinished,
    TurnContext,
    compact_json,
)

TAGS = frozenset(
    "agent approved context correction customer draft exact example instructions note reference rules sent "  # noqa: SIM905
    "staff summary terms tool_call tool_result values".split()
)

# Any tag but simple formatting, an email address or a link; any chat-template token; any marker.
_TAG = re.compile(
    r"[<＜﹤](?!/?(?:b|i|u|em|strong|br|p|ul|ol|li|a)\b(?![-_:]))(?![\w.+-]+@|https?:)(?=[^\w<＜﹤]*+_*+[^\W\d])"
)
_MARKER = re.compile(r"\[(?=\[\s*say\s*:)", re.IGNORECASE)
_WEIGHTS = {Weight.HIGH: " (critical)", Weight.MEDIUM: "", Weight.LOW: " (minor)"}
_OUTCOMES = {"succeeded": "returned", "failed": "FAILED", "unknown": "broke off, OUTCOME UNKNOWN"}
_WITHHELD = (
    "(Moderation withheld a message from the customer as: {}. It gets a brief, kind answer and no action.)"
)


def inert(text: str) -> str:
    """The text, unable to open or close a tag, or to pass for a marker."""
    if "<" in text or not text.isascii():
        text = _TAG.sub("&lt;", text)
    return _MARKER.sub("&#91;", text) if "[[" in text else text


def data(value: Any) -> str:
    return inert(value if isinstance(value, str) else compact_json(plain(value)))


def rules(listed: Iterable[Rule], *, with_ids: bool = False, with_tools: bool = False) -> str:
    return "\n".join(_rule(rule, with_ids, with_tools) for rule in listed)


def _rule(rule: Rule, with_id: bool, with_tools: bool) -> str:
    label = f"{rule.id}:" if with_id else "-"
    tools = f" (tools: {', '.join(tool.name for tool in rule.tools)})" if with_tools and rule.tools else ""
    return f"{label}{_WEIGHTS[rule.weight]} {_indented(rule.content)}{tools}"


@lru_cache(maxsize=1024)
def _indented(content: str) -> str:
    return "\n    ".join(line for line in content.strip().splitlines() if line.strip())


def terms(listed: Iterable[Term]) -> str:
    return "\n".join(f"- {' / '.join((term.name, *term.synonyms))}: {term.description}" for term in listed)


def examples(listed: Iterable[Example]) -> str:
    return "\n".join(f"<example>{inert(example.text)}{_note(example)}</example>" for example in listed)


def exact_responses(listed: Iterable[Example]) -> str:
    return "\n".join(
        f'<exact marker="{example.marker}">{inert(example.text)}{_note(example)}</exact>'
        for example in listed
    )


def _note(example: Example) -> str:
    notes = [
        "Use this word for word." if example.tier == "supplied" and not example.handle else None,
        f"About the call {inert(example.call)}." if example.call else None,
        example.note,
    ]
    return f"<note>{' '.join(filter(None, notes))}</note>" if any(notes) else ""


def draft(passages: Iterable[Passage]) -> str:
    # Neighbours are joined first, so that a tag cannot be split between them.
    runs = groupby(passages, lambda passage: passage.inserted is not None)
    texts = ((inserted, inert("".join(passage.text for passage in run))) for inserted, run in runs)
    return "".join(f"<approved>{text}</approved>" if inserted else text for inserted, text in texts)


def context(turn: TurnContext, variable_notes: Mapping[str, str]) -> str:
    lines = [_today(turn.today)]
    if turn.customer.name:
        lines.append(f"Customer's name: {data(compact_json(turn.customer.name))}.")
    if turn.locale:
        lines.append(f"Locale: {turn.locale}.")
    for name, value in turn.variables.items():
        note = f" ({variable_notes[name]})" if name in variable_notes else ""
        lines.append(f"{name}{note}: {inert(compact_json(plain(value)))}")
    return "\n".join(lines)


@lru_cache(maxsize=4)
def _today(day: date) -> str:
    return f"Today is {day:%A %Y-%m-%d}."


def tool_data(result: ToolFinished) -> str:
    return f"<tool_result>{inert(result.data_json)}</tool_result>"


def tool_calls(calls: Iterable[ToolCall], tools: Iterable[Tool]) -> str:
    described = {tool.name: tool.description for tool in tools}
    lines = ((f"{call.name} {_as_run(call.arguments)}", described.get(call.name, "")) for call in calls)
    return "\n".join(
        f"<tool_call>{inert(made)}<note>{inert(note)}</note></tool_call>" for made, note in lines
    )


def _as_run(arguments: str) -> str:
    """As the tool will get them, so that no escape or repeated key hides a value from the reviewer."""
    return compact_json(json.loads(arguments.strip() or "{}"))


def dialogue(
    history: History, current: Sequence[ToolFinished], *, as_agent: bool
) -> tuple[Text | AssistantMessage, ...]:
    """For the writer, the agent's messages are its own. For anyone else they are quoted like the rest."""
    this_turn = current[0].offset if current else math.inf
    entries = []
    for event in history:
        if event.offset >= this_turn:
            entries.append(_entry(event, as_agent, whole=True))
        elif entry := event.memo.get(key := (_entry, as_agent)):
            entries.append(entry)
        else:
            entries.append(event.memo.setdefault(key, _entry(event, as_agent, whole=False)))
    return tuple(entries)


def _entry(
    event: Message | ToolFinished | Flagged, as_agent: bool, *, whole: bool
) -> Text | AssistantMessage:
    if isinstance(event, ToolFinished):
        shown = event.data_json if whole else event.data_excerpt
        result = "" if event.data is None and event.status != "succeeded" else f" {shown}"
        record = f"{event.name} {event.arguments_json} {_OUTCOMES[event.status]}{result}"
        return Text(f"<tool_result>{inert(record)}</tool_result>")
    if isinstance(event, Flagged):
        return Text(_WITHHELD.format(inert(", ".join(event.categories))))
    if event.source == "agent" and as_agent:
        return AssistantMessage(inert(event.text))
    return Text(
        f"<{event.source}>{inert(event.text)}</{event.source}>", ends_prefix=event.source == "customer"
    )


def transcript(entries: Iterable[Text | AssistantMessage]) -> str:
    return "\n".join(e.text if isinstance(e, Text) else f"<agent>{e.text}</agent>" for e in entries)
