"""Chat Completions chunks, as various servers write them, put together into one answer."""

from typing import Any

from saywell_plugins.providers.endpoint import Json
from saywell_plugins.providers.thoughts import ThoughtFilter

REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")


def text_of(content: Any) -> str:
    """Content is a string, null, or a list in which thinking has parts of its own."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


class ChatAssembler:
    def __init__(self, live: bool) -> None:
        self._thoughts = ThoughtFilter() if live else None
        self._message: Json = {"tool_calls": [], "reasoning_details": []}
        self._pieces: dict[str, list[str]] = {
            name: [] for name in ("content", "refusal", "reasoning", "reasoning_content")
        }
        self._call_at: dict[int | None, Json] = {}
        self._finish_reason = None
        self._usage = None

    def add(self, event: Json) -> tuple[object, str] | None:
        self._usage = event.get("usage") or self._usage
        if not event.get("choices"):
            return None
        choice = event["choices"][0]
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        delta = choice.get("delta") or {}
        for name, pieces in self._pieces.items():
            if delta.get(name):
                pieces.append(text_of(delta[name]))
        for call in delta.get("tool_calls") or ():
            self._add_call(call)
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        if self._thoughts and delta.get("content"):
            return None, self._thoughts.add(self._pieces["content"][-1])
        return None

    def answer(self) -> Json | None:
        if not self._finish_reason:
            return None
        message = self._message | {name: "".join(pieces) for name, pieces in self._pieces.items()}
        return {"choices": [{"message": message, "finish_reason": self._finish_reason}], "usage": self._usage}

    def _add_call(self, delta: Json) -> None:
        function = delta.get("function") or {}
        call = self._call_at.get(delta.get("index"))
        # Servers that send each call whole may give them all one index, or none.
        if call is None or (function.get("name") and not _is_same_call(call, delta)):
            call = self._call_at[delta.get("index")] = {"function": {"name": "", "arguments": ""}}
            self._message["tool_calls"].append(call)
        call |= {name: delta[name] for name in ("id", "extra_content") if delta.get(name)}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        if isinstance(arguments := function.get("arguments") or "", str):
            call["function"]["arguments"] += arguments
        else:
            call["function"]["arguments"] = arguments

    def _add_detail(self, detail: Json) -> None:
        """A signature vouches for a whole block of reasoning, so the block's pieces are joined."""
        details = self._message["reasoning_details"]
        name = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail["type"])
        if name and details and all(details[-1].get(key) == detail.get(key) for key in ("type", "index")):
            whole = (details[-1].get(name) or "") + (detail.get(name) or "")
            details[-1] |= {key: value for key, value in detail.items() if value} | {name: whole}
        else:
            details.append(detail)


def _is_same_call(call: Json, delta: Json) -> bool:
    """Whether a delta that names a function goes on with `call`: a few servers repeat the name."""
    arguments = call["function"]["arguments"]
    if delta.get("id") and call.get("id") and delta["id"] != call["id"]:
        return False
    begins_again = str(delta["function"].get("arguments") or "").lstrip().startswith("{")
    return not (begins_again and str(arguments).rstrip().endswith("}"))
