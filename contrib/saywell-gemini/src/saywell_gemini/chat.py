import json
import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from secrets import token_hex

from google.genai import types

from saywell import ConfigurationError, ModelConfig, ModelError, UnusableAnswerError
from saywell.records import Completion, Effort, Replay, Request, Route, ToolCall, Usage
from saywell_gemini.connection import Connected
from saywell_gemini.contents import contents, settings
from saywell_gemini.options import Options

SMALL, LARGE = "gemini-3.5-flash-lite", "gemini-3.8-flash"


class GeminiChat(Connected):
    def __init__(self, config: ModelConfig, options: Options) -> None:
        super().__init__(config)
        if config.reasoning and not re.fullmatch(r"minimal|low|medium|x?high|-1|\d+", config.reasoning):
            raise ConfigurationError(
                "For gemini, reasoning must be minimal, low, medium, high, xhigh or a number of tokens."
            )
        self._options = options

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        model, reasoning = self._choose(request)
        chunks = []
        async with aclosing(self._call(request, model, reasoning, streamed=on_text is not None)) as answer:
            async for chunk in answer:
                chunks.append(chunk)
                if on_text and (piece := _text(_parts(chunk))):
                    on_text(piece)
        _require_finished(chunks)
        parts = [part for chunk in chunks for part in _parts(chunk)]
        calls = [part.function_call for part in parts if part.function_call]
        return Completion(
            text=_text(parts),
            model=model,
            tool_calls=tuple(
                ToolCall(
                    f"call_{token_hex(6)}", call.name or "", json.dumps(call.args or {}, ensure_ascii=False)
                )
                for call in calls
            ),
            # A signature must go back on the very part that it came on, even an empty one.
            replay=Replay(f"gemini:{model}", tuple(p for p in parts if p.text != "" or p.thought_signature)),
            usage=_usage(chunks),
        )

    def _choose(self, request: Request) -> tuple[str, str | None]:
        light = request.route in (Route.RANK, Route.COMPACTION) or request.effort <= Effort.LOW
        model = self.config.name or (SMALL if light else LARGE)
        # Levels came with version 3, and these two are the ones that every such model takes.
        level = "low" if light or request.effort <= Effort.MEDIUM else "high"
        return model, self.config.reasoning or (level if re.search(r"gemini-[3-9]", model) else None)

    async def _call(
        self, request: Request, model: str, reasoning: str | None, streamed: bool
    ) -> AsyncGenerator[types.GenerateContentResponse, None]:
        history: list[types.ContentUnion] = list(contents(request, f"gemini:{model}"))
        config = settings(request, reasoning, self._options)
        with self.explaining(model):
            if not streamed:
                yield await self.models.generate_content(model=model, contents=history, config=config)
                return
            async for chunk in await self.models.generate_content_stream(
                model=model, contents=history, config=config
            ):
                yield chunk


def _parts(chunk: types.GenerateContentResponse) -> list[types.Part]:
    return chunk.parts or []


def _text(parts: Sequence[types.Part]) -> str:
    return "".join(part.text for part in parts if part.text and not part.thought)


def _require_finished(chunks: Sequence[types.GenerateContentResponse]) -> None:
    reasons = [c.prompt_feedback.block_reason for c in chunks if c.prompt_feedback] + [
        c.candidates[0].finish_reason for c in chunks if c.candidates
    ]
    reason = next((reason.value for reason in reversed(reasons) if reason), None)
    if reason is None:
        raise ModelError("Gemini's answer ended early: check the network if it recurs.", transient=True)
    if reason == "MAX_TOKENS":
        raise UnusableAnswerError("The answer was cut off at the token limit: raise max_output_tokens.")
    if reason != "STOP":
        raise UnusableAnswerError(
            f"Gemini refused or failed to answer ({reason}): add a fallback if it recurs."
        )


def _usage(chunks: Sequence[types.GenerateContentResponse]) -> Usage:
    counts = next((chunk.usage_metadata for chunk in reversed(chunks) if chunk.usage_metadata), None)
    if counts is None:
        return Usage()
    thought = counts.thoughts_token_count or 0
    return Usage(
        input_tokens=counts.prompt_token_count or 0,
        cached_tokens=counts.cached_content_token_count or 0,
        output_tokens=(counts.candidates_token_count or 0) + thought,
        reasoning_tokens=thought,
    )
