"""One session of 1,000 turns: the writer's prompt and the engine's CPU, for each hundred.

python -m tests.benchmarks.long_session
"""

import asyncio
from statistics import mean
from tempfile import TemporaryDirectory
from time import process_time

from tests.benchmarks.turns import workload
from tests.benchmarks.turns.with_saywell import declared
from tests.support.wire import KEY, WireProcess


async def converse(job):
    async with declared(job) as (server, agent):
        await agent.prepare()
        session = await agent.create_session()
        messages = (message for number in range(1000) for message in workload.conversation(number))
        for hundred in range(10):
            sizes, began = [], process_time()
            for _ in range(100):
                reply = await session.send(next(messages))
                assert reply.outcome == "delivered", reply.error
                sizes.append(reply.report.calls[0].usage.input_tokens)
                await server.idle()
            cpu = (process_time() - began) * 10
            print(
                f"to turn {hundred * 100 + 100:4}: {mean(sizes):6.0f} tokens, most {max(sizes)}; {cpu:.1f} ms"
            )


if __name__ == "__main__":
    with WireProcess("tests.benchmarks.turns.model:answer") as wire, TemporaryDirectory() as home:
        job = {"base_url": wire.base_url("openai"), "key": KEY, "home": home}
        asyncio.run(converse(job | {"scale": 1, "review": True, "governed": False}))
