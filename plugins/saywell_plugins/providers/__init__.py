"""Models behind the OpenAI Responses, Anthropic Messages and Chat Completions APIs."""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import Any

from saywell.plugin import Provider, hookimpl
from saywell.records import ModelConfig
from saywell_plugins.providers.options import CompatibleOptions, Options
from saywell_plugins.providers.pool import Pool


@hookimpl
def saywell_route_models() -> Iterable[Provider]:
    openai_pool, anthropic_pool = Pool(), Pool()
    yield Provider(
        "openai",
        generation=_on_demand("responses:ResponsesModel", openai_pool),
        embedding=_on_demand("embeddings:OpenAIEmbedder", openai_pool),
        moderation=_on_demand("moderation:OpenAIModerator", openai_pool),
        settings=Options,
        key_variable="OPENAI_API_KEY",
    )
    yield Provider(
        "anthropic",
        generation=_on_demand("messages:MessagesModel", anthropic_pool),
        settings=Options,
        key_variable="ANTHROPIC_API_KEY",
    )
    yield Provider(
        "compatible",
        generation=_on_demand("chat_completions:ChatCompletionsModel", openai_pool),
        embedding=_on_demand("embeddings:CompatibleEmbedder", openai_pool),
        settings=CompatibleOptions,
    )


def _on_demand(model_class: str, pool: Pool) -> Callable[[ModelConfig, Any], Any]:
    """Each SDK takes a good part of a second to import, so only the one in use is."""
    return lambda config, options: resolve_name(f"{__name__}.{model_class}")(config, options, pool)
