"""Saywell with its default settings: SQLite on disk, local embeddings, grounding on."""

from contextlib import asynccontextmanager

import saywell as p
from tests.benchmarks.turns import workload


@asynccontextmanager
async def declared(job):
    model = p.ModelConfig("openai", base_url=job["base_url"], api_key=job["key"])
    async with p.Server(models={"*": model}, home=job["home"]) as server:
        agent = await server.create_agent(workload.NAME, workload.INSTRUCTIONS, message_review=job["review"])
        governed = job["governed"]
        for number, topic in enumerate(workload.topics(job["scale"]), 1):
            responses = [
                await agent.create_canned_response(template, signals=signals if governed else ())
                for template, signals in workload.responses(topic, number)
            ]
            tool = workload.TOOLS.get(topic)
            await agent.create_policy(
                workload.policy(topic, number),
                tools=[p.tool(consequential=topic == "refunds")(getattr(workload, tool))] if tool else [],
                canned_responses=responses if governed else [],
                trigger_message_review=governed and topic in workload.REVIEWED_TOPICS,
            )
        yield server, agent


@asynccontextmanager
async def engine(job):
    async def converse(messages):
        session = await agent.create_session()
        for message in messages:
            reply = await session.send(message)
            assert reply.outcome == "delivered", reply.error
            yield reply.text
        await server.idle()

    async with declared(job) as (server, agent):
        yield converse
