from contextlib import AsyncExitStack

import pytest

from saywell.plugin import structure
from saywell_plugins.providers import saywell_route_models
from tests.support.llama import llama
from tests.support.wire import PROVIDERS, Wire

__all__ = ["llama"]


@pytest.fixture
def wire():
    with Wire() as wire:
        yield wire


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def streamed(request):
    return request.param


@pytest.fixture
async def open_model():
    """Makes and enters a model as a server would."""
    providers = {provider.name: provider for provider in saywell_route_models()}
    async with AsyncExitStack() as stack:

        async def open_model(config, kind="generation"):
            provider = providers[config.provider]
            options = structure(config.options, provider.settings, "options")
            return await stack.enter_async_context(getattr(provider, kind)(config, options))

        yield open_model
