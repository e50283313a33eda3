"""A server in a process of its own, to be killed, starved and stopped.

Its model and tool print what they do, and a pipe outlives its writer, so a test sees what a dead one did.
"""

import asyncio
import json
import os
import re
import signal
import sys
from collections import deque
from pathlib import Path
from pkgutil import resolve_name

import saywell as p
from saywell.records import ToolOutput, UserMessage
from saywell.testing import ScriptedModel, call
from tests.support.http import KEY, Api, free_port, until

ROOT = Path(__file__).parents[2]
_gate = asyncio.Event()


class Worker:
    """`app` is "module:function", an async function of a store's URL and the options for `serve`."""

    def __init__(self, store, app=f"{__name__}:refund_desk", **options):
        self.port = free_port()
        self.api = Api(f"http://127.0.0.1:{self.port}")
        self.lines = []
        self._arguments = json.dumps([app, store, {"port": self.port, **options}])

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.kill()
        await self.api.aclose()

    async def start(self):
        self.process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-u", "-c", f"from {__name__} import main; main()", self._arguments),
            cwd=ROOT,
            env=os.environ | {"SAYWELL_OPERATOR_KEY": KEY},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        self._listening = asyncio.create_task(self._listen())
        try:
            await until(self._is_up, patience=120)
        except BaseException:
            await self.kill()
            raise

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
        await self.ended()

    async def ended(self):
        await self._listening
        return await self.process.wait()

    def let_go(self):
        """Let the model answer "slow NAME"."""
        self.process.send_signal(signal.SIGUSR1)

    def printed(self, word):
        """The rest of each line that starts with the word."""
        return [line.removeprefix(f"{word} ") for line in self.lines if line.startswith(f"{word} ")]

    async def _is_up(self):
        assert self.process.returncode is None, "\n".join(self.lines[-30:])
        return await self.api.is_healthy()

    async def _listen(self):
        async for line in self.process.stdout:
            self.lines.append(line.decode().rstrip())


def main():
    app, store, options = json.loads(sys.argv[1])
    asyncio.run(resolve_name(app)(store, options))


def forgetful(model):
    model.requests = deque(maxlen=0)
    return model


def has_tool_output(request):
    parts = (part for m in request.messages if isinstance(m, UserMessage) for part in m.parts)
    return any(isinstance(part, ToolOutput) for part in parts)


def _tell(word, rest):
    os.write(1, f"{word} {rest}\n".encode())


@p.tool(consequential=True)
async def refund(context: p.ToolContext, order: str) -> dict:
    """Pay an order back."""
    _tell("REFUND", f"{order} {context.idempotency_key}")
    await asyncio.sleep(60 if order == "stuck" else 0.1)
    return {"refunded": order}


async def _reply(request):
    """Reads "refund NAME", "slow NAME" or "note NAME". It asks for a refund whatever the history says."""
    verb, name = re.findall(r"(refund|slow|note) (\w+)", request.question)[-1]
    _tell("MODEL", name)
    await (_gate.wait() if verb == "slow" else asyncio.sleep(0.05))
    if verb == "refund" and not has_tool_output(request):
        return call(refund, order=name)
    return f"Thank you. I have read up to {name}. Goodbye for now."


async def refund_desk(store, options):
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, _gate.set)
    async with p.Server(models={"*": forgetful(ScriptedModel(_reply))}, store=store) as server:
        agent = await server.create_agent("Ada", "Handle refunds.", effort="low")
        await agent.create_policy("Refund an order when asked", tools=[refund])
        await server.serve(**options)
