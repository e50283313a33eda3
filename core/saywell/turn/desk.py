"""Every model call of a turn goes through here: routed, adapted by its builder, and put on the record."""

from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Any, TypeVar

from attrs import Factory, evolve, frozen

from saywell.contracts import CacheWarmer, PromptLibrary
from saywell.errors import ModelError, PromptError
from saywell.models import Model
from saywell.prompting import Prompt
from saywell.records import (
    AnswerFormat,
    Brief,
    Case,
    Completion,
    Effort,
    ModelCall,
    OwnPrompt,
    PromptOverride,
    Request,
    Route,
    TurnReport,
    UserMessage,
)
from saywell.schemas import answer_schema
from saywell.services import Routes
from saywell.turn.answers import read_answer

T = TypeVar("T")


@frozen
class Desk:
    routes: Routes
    library: PromptLibrary
    report: TurnReport
    effort: Effort
    began: float = Factory(perf_counter)

    @property
    def elapsed(self) -> float:
        return perf_counter() - self.began

    @property
    def writer(self) -> Model:
        return self.routes.model(Route.REACT, self.effort)

    def at(self, effort: Effort) -> "Desk":
        return self if effort is self.effort else evolve(self, effort=effort)

    def warn(self, warning: str) -> None:
        if warning not in self.report.warnings:
            self.report.warnings.append(warning)

    def build(self, case: Case | OwnPrompt) -> Prompt:
        assembler = self.routes.assembler(case.route, self.effort)
        prompt = assembler.assemble(
            case.sections if isinstance(case, OwnPrompt) else self.library.sections(case)
        )
        for warning in assembler.warnings.values():
            self.warn(warning)
        for section in prompt.sections:
            if section.builder and section.action != "kept":
                override = PromptOverride(section.name, section.builder, section.template or None)
                if override not in self.report.overrides:
                    self.report.overrides.append(override)
        return prompt

    def request(self, route: Route, prompt: Prompt, **details: Any) -> Request:
        messages = prompt.messages
        if not messages or not isinstance(messages[-1], UserMessage):
            raise PromptError(
                f"The builder for {route} left the model nothing to answer; veto fewer sections."
            )
        return Request(route=route, effort=self.effort, system=prompt.system, messages=messages, **details)

    async def ask(self, case: Case | OwnPrompt, answer: type[T]) -> T:
        prompt = self.build(case)
        answer_format = AnswerFormat(answer.__name__.lower(), answer_schema(answer))  # type: ignore[arg-type]
        completion = await self.generate(
            self.request(case.route, prompt, answer_format=answer_format), prompt
        )
        return read_answer(completion.text, answer, case.route)

    async def generate(
        self,
        request: Request,
        prompt: Prompt,
        on_text: Callable[[str], None] | None = None,
        calls: list[ModelCall] | None = None,
    ) -> Completion:
        """Once text has streamed, neither a retry nor the fallback may start the answer again."""
        streamed = False

        def relay(text: str) -> None:
            nonlocal streamed
            streamed = True
            if on_text:
                on_text(text)

        async def attempt(model: Any) -> Completion:
            completion = await model.generate(request, relay if on_text else None)
            if not isinstance(completion, Completion):
                raise ModelError(f"it returned a {type(completion).__name__}, not a Completion.")
            return completion

        return await self._call(request.route, prompt, attempt, lambda: not streamed, calls)

    async def warm(self, brief: Brief) -> None:
        model, started = self.writer, self.elapsed
        if isinstance(model.instance, CacheWarmer):
            prompt = self.build(brief)
            request = self.request(brief.route, prompt, tools=brief.tools)
            if completion := await model.call(brief.route, lambda warmer: warmer.warm(request)):
                call = self._note(brief.route, model, prompt, started)
                _complete(call, model, completion)
                call.duration = self.elapsed - started

    def moderates(self, route: Route) -> bool:
        return self.routes.models.get(route, self.effort) is not None

    async def moderate(self, route: Route, text: str) -> tuple[str, ...]:
        return tuple(await self._call(route, Prompt(), lambda moderator: moderator.moderate(text)))

    async def count_tokens(self, text: str) -> int:
        model = self.routes.model(Route.TOKENIZER, self.effort)
        return int(await model.call(Route.TOKENIZER, lambda tokenizer: tokenizer.count(text)))

    async def _call(
        self,
        route: Route,
        prompt: Prompt,
        attempt: Callable[[Any], Awaitable[T]],
        may_retry: Callable[[], bool] = lambda: True,
        calls: list[ModelCall] | None = None,
    ) -> T:
        model = self.routes.model(route, self.effort)
        while True:
            call = self._note(route, model, prompt, self.elapsed)
            if calls is not None:
                calls.append(call)
            try:
                result = await model.call(route, attempt, may_retry)
            except ModelError as error:
                call.status, call.error = "failed", str(error)
                if model.fallback is None or not may_retry():
                    raise
                model = model.fallback
                continue
            finally:
                call.duration = self.elapsed - call.started
            _complete(call, model, result)
            return result

    def _note(self, route: Route, model: Model, prompt: Prompt, started: float) -> ModelCall:
        config = model.config
        call = ModelCall(
            route=str(route),
            provider=config.provider,
            model=config.name,
            started=started,
            sections=prompt.sections,
        )
        self.report.calls.append(call)
        return call


def _complete(call: ModelCall, model: Model, result: object) -> None:
    call.status = "completed"
    if isinstance(result, Completion):
        call.model, call.usage = result.model, result.usage
        call.cost = model.config.price.of(result.usage) if model.config.price else None
