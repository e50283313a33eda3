"""openai-agents with an output guardrail. Both agents have the whole catalogue. It stores nothing."""

from contextlib import asynccontextmanager

import agents
from openai import AsyncOpenAI
from pydantic import BaseModel

from tests.benchmarks.turns import workload


class Verdict(BaseModel):
    violations: list[str]
    corrected_reasoning: str


@asynccontextmanager
async def engine(job):
    agents.set_tracing_disabled(True)  # Or it sends traces to an outside host.
    lines = [workload.INSTRUCTIONS]
    for number, topic in enumerate(workload.topics(job["scale"]), 1):
        lines += [
            workload.policy(topic, number),
            *(template for template, _ in workload.responses(topic, number)),
        ]
    catalogue = "\n".join(lines)

    @agents.output_guardrail
    async def review(context, agent, output):
        verdict = (await agents.Runner.run(reviewer, output)).final_output
        return agents.GuardrailFunctionOutput(verdict, tripwire_triggered=bool(verdict.violations))

    async def converse(messages):
        history = []
        for message in messages:
            result = await agents.Runner.run(writer, [*history, {"role": "user", "content": message}])
            history = result.to_input_list()
            yield result.final_output

    async with AsyncOpenAI(base_url=job["base_url"], api_key=job["key"]) as client:
        shared = {
            "model": agents.OpenAIResponsesModel("gpt-6-sol", client),
            "model_settings": agents.ModelSettings(store=False),
        }
        reviewer = agents.Agent(
            "Reviewer",
            instructions=f"Check the reply against these:\n{catalogue}",
            output_type=Verdict,
            **shared,
        )
        writer = agents.Agent(
            workload.NAME,
            instructions=catalogue,
            tools=[agents.function_tool(getattr(workload, name)) for name in workload.TOOLS.values()],
            output_guardrails=[review],
            **shared,
        )
        yield converse
