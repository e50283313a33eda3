import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

import saywell as p
from saywell.testing import ScriptedModel

pytest.register_assert_rewrite("tests.support.promises")
settings.register_profile(
    "saywell", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("saywell")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test can reach a hosted provider with the developer's key, or write to their home."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GEMINI_", "SAYWELL_")) and not name.startswith(
            "SAYWELL_TEST_"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYWELL_HOME", str(tmp_path / "saywell-home"))


@pytest.fixture
async def open_server():
    """Opens servers, in memory and on `model` unless told otherwise, and closes them after the test."""
    async with AsyncExitStack() as stack:

        async def open(model=None, **options):
            models = {"*": model or ScriptedModel(), **options.get("models", {})}
            return await stack.enter_async_context(
                p.Server(**{"store": "memory", **options, "models": models})
            )

        yield open


@pytest.fixture
def open_agent(open_server):
    async def open(model=None, *, server=None, **options):
        opened = await open_server(model, **(server or {}))
        return await opened.create_agent("Ada", "Help with deliveries.", **options)

    return open
