"""The two kinds of server that OpenAI's SDK is used for."""

import openai

from saywell.records import ModelConfig
from saywell_plugins.providers.access import own_access, vendor_access
from saywell_plugins.providers.endpoint import Endpoint
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool


def openai_endpoint(config: ModelConfig, options: Options, pool: Pool) -> Endpoint:
    access = vendor_access(config, options, "OPENAI", "https://api.openai.com/v1")
    return Endpoint(openai, _Client, access, options, pool)


def compatible_endpoint(config: ModelConfig, options: Options, pool: Pool) -> Endpoint:
    return Endpoint(openai, _Anonymous, own_access(config, options), options, pool)


class _Client(openai.AsyncOpenAI):
    def platform_headers(self) -> dict[str, str]:
        """Describing this machine would take a tenth of every call's CPU."""
        return {}


class _Anonymous(openai.AsyncOpenAI):
    """Leaves out the organization, project and custom headers that the environment holds for OpenAI."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "saywell"}
