import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

from saywell.testing import ScriptedModel, call
from tests.support.agents import ask, recording_tool


@pytest.fixture
def exporter(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    return exporter


@pytest.mark.parametrize("capture", [False, True])
async def test_spans_follow_the_conventions_and_hold_content_only_if_asked(open_server, exporter, capture):
    tool = recording_tool(result="PRIVATE")
    settings = {"opentelemetry": {"capture_content": True}} if capture else {}
    server = await open_server(ScriptedModel([call(tool, item="PRIVATE"), "PRIVATE"]), settings=settings)
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_policy("Look", tools=[tool])
    await ask(agent, "PRIVATE")
    await server.idle()
    *steps, turn = spans = exporter.get_finished_spans()
    assert [span.name for span in spans] == [
        "chat scripted",
        "chat scripted",
        "execute_tool look_up",
        "invoke_agent ada",
    ]
    assert all(
        s.parent == turn.context and turn.start_time <= s.start_time <= s.end_time <= turn.end_time
        for s in steps
    )
    assert steps[0].attributes["gen_ai.usage.input_tokens"] > 0
    names = {name for span in spans for name in span.attributes if name.startswith("gen_ai.")}
    assert names <= {value for value in vars(gen_ai_attributes).values() if isinstance(value, str)}
    assert "".join(span.to_json() for span in spans).count("PRIVATE") == (4 if capture else 0)


async def test_a_failed_turn_is_an_error(open_server, exporter):
    server = await open_server()
    await ask(await server.create_agent("Ada", "Help."))
    await server.idle()
    assert [span.status.status_code for span in exporter.get_finished_spans()] == [trace.StatusCode.ERROR] * 2
