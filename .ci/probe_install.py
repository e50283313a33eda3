"""For packaging.sh: what a server does with the contribs left alone (`unconfigured`), or `configured`."""

import asyncio
import os
import sys
from tempfile import TemporaryDirectory

from aiohttp import test_utils, web

import saywell as p
from saywell.testing import ScriptedModel


async def one_turn(**options):
    """The reply, and what was kept on disk."""
    with TemporaryDirectory() as home:
        async with p.Server(home=home, **options) as server:
            agent = await server.create_agent("Ada", "Help with deliveries.")
            for depot in range(12):
                await agent.create_canned_response(f"Your parcel is at depot {depot}.")
            reply = await (await agent.create_session()).send("Where is my parcel?")
        return reply.text, sorted({name.partition(".")[0] for name in os.listdir(home)})  # noqa: PTH208


async def unconfigured():
    model = ScriptedModel(["It is on its way."])
    print(await one_turn(models={"*": model}), model.requests[0].text)
    os.environ["GEMINI_API_KEY"] = "a-key-that-must-not-be-used"
    try:
        async with p.Server(store="memory"):
            sys.exit("A provider that is only installed was chosen for its key.")
    except p.NoModelError as error:
        print(error)


async def configured():
    prompts = []

    async def gemini(request):
        prompts.append(await request.text())
        candidate = {"content": {"role": "model", "parts": [{"text": "Good day."}]}, "finishReason": "STOP"}
        return web.json_response({"candidates": [candidate]})

    app = web.Application()
    app.router.add_post("/v1/models/{call}", gemini)
    async with test_utils.TestServer(app) as service:
        model = p.ModelConfig("gemini", base_url=str(service.make_url("")), api_key="a-key-for-loopback")
        text, kept = await one_turn(models={"*": model}, prompts={"react": "formal"}, vector_store="qdrant")
    assert text == "Good day.", text
    assert "in English alone" in prompts[0], prompts
    assert "qdrant" in kept and "vectors" not in kept, kept
    print("The formal prompt went to gemini, and the vectors to qdrant.")


asyncio.run({"unconfigured": unconfigured, "configured": configured}[sys.argv[1]]())
