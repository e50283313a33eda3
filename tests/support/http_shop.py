"""An agent to serve in tests of the API. Import `serve`, a fixture, where it is wanted."""

import asyncio
from contextlib import AsyncExitStack

import pytest

import saywell as p
from saywell.testing import ScriptedModel
from tests.support.http import served

SECRET = "warehouse-note-7731"


@p.tool
async def find_parcel(parcel_id: str) -> p.ToolResult:
    """Where a parcel is."""
    return p.ToolResult(
        data={"state": "in transit", "internal": SECRET}, canned_response_fields={"eta": "soon"}
    )


def held(answer="Late."):
    """A model that answers once its gate is set."""

    async def reply(request):
        await model.gate.wait()
        return answer

    model = ScriptedModel(reply)
    model.gate = asyncio.Event()
    return model


@pytest.fixture
async def serve(open_server):
    """Serves the agent `ada` with the given HTTP options, and gives an operator's client."""
    async with AsyncExitStack() as stack:

        async def start(model=None, *, tools=(find_parcel,), agent=None, server=None, **options):
            opened = await open_server(model or ScriptedModel(lambda _: "Hello."), **(server or {}))
            ada = await opened.create_agent(
                "Ada", "Help with deliveries.", **{"effort": "low", **(agent or {})}
            )
            await ada.create_policy("Look parcels up before saying anything", tools=list(tools), id="parcels")
            return await stack.enter_async_context(served(opened, **options))

        yield start
