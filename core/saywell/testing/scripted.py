"""A model that says what a test tells it to."""

import asyncio
import inspect
import json
import re
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from attrs import frozen

from saywell.conversion import plain
from saywell.errors import ModelError
from saywell.records import PASS, Completion, ModelConfig, Request, Route, ToolCall, Usage, Verdict, Violation


@frozen
class Step:
    """One answer of the writer's. `pieces` is how it streams; by default, word by word."""

    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    pieces: tuple[str, ...] | None = None

    def __add__(self, other: "Step") -> "Step":
        pieces = self.as_streamed() + other.as_streamed() if self.pieces or other.pieces else None
        return Step(self.text + other.text, self.calls + other.calls, pieces)

    def as_streamed(self) -> tuple[str, ...]:
        return self.pieces or tuple(re.findall(r"\s*\S+|\s+", self.text))


def say(*pieces: str) -> Step:
    """Text that streams in just these pieces."""
    return Step("".join(pieces), pieces=pieces)


def call(tool: Any, /, **arguments: Any) -> Step:
    """A call to a tool, or to a name. Add steps together for several calls, or for words before one."""
    return Step(calls=((getattr(tool, "name", tool), json.dumps(plain(arguments))),))


def reject(reasoning: str, *, kind: Any = "policy", rule: str = "a rule", quote: str = "") -> Verdict:
    return Verdict((Violation(kind, rule, quote),), reasoning)


def match(*rules: Any) -> dict[str, list[str]]:
    """The verdict that just these rules, or ids, apply."""
    return {"matched": [getattr(rule, "id", rule) for rule in rules]}


Answer = str | Step | Verdict | dict[str, Any] | Exception
Script = Sequence[Answer] | Callable[[Request], Any]

_DEFAULTS: dict[str, Answer] = {
    "verdict": PASS,
    "matches": {"matched": []},
    "kept": {"keep": []},
    "compacted": {"summary": "The conversation so far."},
}


class ScriptedModel:
    """Use it as `Server(models={"*": ScriptedModel([...])})`.

    Each route takes a list of answers, used up in order, or a function of the request, sync or async. An
    exception is raised. Past the end of its list the writer fails, reviews pass and no rule matches.
    """

    def __init__(
        self,
        replies: Script = (),
        *,
        reviews: Script = (),
        tool_reviews: Script = (),
        matches: Script = (),
        summaries: Script = (),
        delay: float = 0.0,
    ) -> None:
        scripts = {
            Route.REACT: replies,
            Route.REVIEW_MESSAGE: reviews,
            Route.REVIEW_TOOLS: tool_reviews,
            Route.RANK: matches,
            Route.COMPACTION: summaries,
        }
        if any(isinstance(script, str) for script in scripts.values()):
            raise TypeError("A script is a list of answers or a function; put the text in brackets.")
        self.scripts: dict[Route, Any] = {
            route: s if callable(s) else list(s) for route, s in scripts.items()
        }
        self.requests: list[Request] = []
        # A writer that starts early and is discarded would use up a listed reply.
        self.config = ModelConfig("scripted", early_start=callable(replies))
        self._delay = delay
        self._call_ids = count(1)

    def add(self, *answers: Answer, route: Route | str = Route.REACT) -> None:
        """More answers for a route's list."""
        self.scripts[Route(route)].extend(answers)

    def on(self, route: Route | str) -> list[Request]:
        """The requests made on one route so far."""
        return [request for request in self.requests if request.route == route]

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        self.requests.append(request)
        await asyncio.sleep(self._delay)
        step = _as_step(await self._answer(request))
        if on_text:
            for piece in step.as_streamed():
                on_text(piece)
                await asyncio.sleep(0)
        return Completion(
            text=step.text,
            model="scripted",
            tool_calls=tuple(ToolCall(f"call_{next(self._call_ids)}", *made) for made in step.calls),
            usage=Usage(input_tokens=len(request.text) // 4, output_tokens=len(step.text) // 4),
        )

    async def _answer(self, request: Request) -> Answer:
        script = self.scripts[request.route]
        answer = script(request) if callable(script) else script.pop(0) if script else None
        if inspect.isawaitable(answer):
            answer = await answer
        if answer is None and request.answer_format:
            answer = _DEFAULTS.get(request.answer_format.name)
        return ModelError("the script has no more answers.") if answer is None else answer


def _as_step(answer: Answer) -> Step:
    if isinstance(answer, Exception):
        raise answer
    if isinstance(answer, Step):
        return answer
    return Step(answer if isinstance(answer, str) else json.dumps(plain(answer)))
