"""Small parts for tests of whole turns."""

import re
import zlib

import numpy as np

import saywell as p
from saywell.plugin import Component, hookimpl


class WordEmbedder:
    """Texts are near when they share words. It counts what it is asked to embed."""

    identity = "words"

    def __init__(self):
        self.texts = []

    async def embed(self, texts):
        self.texts += texts
        vectors = np.full((len(texts), 256), 1e-3, dtype=np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row[zlib.crc32(word.encode()) % 256] += 1
        return list(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def on_words():
    """Server options for a catalogue too large to be worth real embeddings."""
    return {"models": {"embedding.*": WordEmbedder()}}


def plugin(kind, name, component, **options):
    """A plugin object that offers one ready-made component."""
    hook = hookimpl(lambda self: [Component(name, lambda _: component, **options)])
    return type(f"{name}_plugin", (), {f"saywell_{kind}": hook})()


def recording_tool(name="look_up", result=None, **options):
    """A tool with one argument, `item`. Its `function.calls` lists the items that it ran for."""

    async def function(item: str = "") -> p.ToolResult:
        """Acts on an item."""
        function.calls.append(item)
        outcome = result(item) if callable(result) else result
        return {"ok": True} if outcome is None else outcome

    function.calls = []
    return p.tool(name=name, **options)(function)


def ran(tool):
    return tool.function.calls


async def ask(agent, text="Hello", **session):
    return await (await agent.create_session(**session)).send(text)


async def streamed(session, text="Hello"):
    stream = session.stream(text)
    return [piece async for piece in stream], stream.reply


def shown(reply, reader="writer"):
    return [example.id for example in reply.report.shortlist(reader).shown]


def matched(reply):
    return {fate.id for fate in reply.report.rules if fate.matched}


def routes(reply):
    return [call.route for call in reply.report.calls]
