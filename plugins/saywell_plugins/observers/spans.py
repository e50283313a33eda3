"""A turn's report as spans, named after the GenAI semantic conventions."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from saywell.records import ModelCall, ToolRun, TurnReport, compact_json

Attributes = dict[str, Any]


@frozen
class _Step:
    name: str
    started: float
    duration: float
    attributes: Attributes
    is_remote: bool = False


@frozen
class Spans:
    capture_content: bool = False
    """Put messages, and tools' arguments and results, in the spans. Erasing a customer cannot reach those."""

    async def observe(self, report: TurnReport) -> None:
        if "opentelemetry.trace" not in sys.modules and "OTEL_PYTHON_TRACER_PROVIDER" not in os.environ:
            return  # Nobody can have set a provider, so save the import.
        from opentelemetry import trace

        tracer = trace.get_tracer("saywell")
        began = int(report.started_at.timestamp() * 1e9)

        def start(step: _Step, parent: trace.Span | None = None) -> trace.Span:
            span = tracer.start_span(
                step.name,
                context=trace.set_span_in_context(parent) if parent else None,
                kind=trace.SpanKind.CLIENT if step.is_remote else trace.SpanKind.INTERNAL,
                attributes={key: value for key, value in step.attributes.items() if value is not None},
                start_time=began + int(step.started * 1e9),
            )
            if step.attributes.get("error.type"):
                span.set_status(trace.StatusCode.ERROR)
            return span

        turn = start(self._turn(report))
        for step in self._steps(report) if turn.is_recording() else ():
            start(step, turn).end(began + int((step.started + step.duration) * 1e9))
        turn.end(began + int(report.duration * 1e9))

    def _turn(self, report: TurnReport) -> _Step:
        attributes: Attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.provider.name": "saywell",
            "gen_ai.agent.id": report.agent_id,
            "gen_ai.agent.name": report.agent_id,
            "gen_ai.conversation.id": report.session_id,
            "saywell.turn.id": report.turn_id,
            "saywell.turn.outcome": report.outcome,
            "saywell.turn.effort": report.effort.name.lower(),
            "saywell.turn.retries": report.retries,
            "error.type": "failed" if report.outcome == "failed" else None,
        }
        if self.capture_content:
            attributes["gen_ai.input.messages"] = _messages("user", report.question)
            attributes["gen_ai.output.messages"] = _messages("assistant", report.text, finish_reason="stop")
        return _Step(f"invoke_agent {report.agent_id}", 0, report.duration, attributes)

    def _steps(self, report: TurnReport) -> Iterator[_Step]:
        yield from (_model_call(call, report) for call in report.calls)
        yield from (self._tool_run(run) for run in report.tools if run.status not in ("repeated", "refused"))

    def _tool_run(self, run: ToolRun) -> _Step:
        attributes: Attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": run.name,
            "gen_ai.tool.type": "function",
            "error.type": None if run.status == "succeeded" else run.status,
        }
        if self.capture_content:
            attributes["gen_ai.tool.call.arguments"] = compact_json(run.arguments)
            attributes["gen_ai.tool.call.result"] = compact_json(run.data)
        return _Step(f"execute_tool {run.name}", run.started, run.duration, attributes)


def _model_call(call: ModelCall, report: TurnReport) -> _Step:
    operation = "moderate" if call.route.startswith("moderation") else "chat"
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.provider.name": call.provider,
        "gen_ai.request.model": call.model,
        "gen_ai.conversation.id": report.session_id,
        "gen_ai.usage.input_tokens": call.usage.input_tokens,
        "gen_ai.usage.output_tokens": call.usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": call.usage.cached_tokens,
        "gen_ai.usage.cache_creation.input_tokens": call.usage.cache_write_tokens,
        "saywell.route": call.route,
        "saywell.call.status": call.status,
        "error.type": "ModelError" if call.status == "failed" else None,
    }
    return _Step(
        f"{operation} {call.model or ''}".strip(), call.started, call.duration, attributes, is_remote=True
    )


def _messages(role: str, text: str, **more: str) -> str:
    return compact_json([{"role": role, "parts": [{"type": "text", "content": text}], **more}])
