"""Google's Gemini models for Saywell: `Server(models={"*": "gemini"})`."""

from collections.abc import Iterable

from saywell.contracts import ChatModel, Embedder
from saywell.plugin import Provider, hookimpl
from saywell.records import ModelConfig
from saywell_gemini.options import KEY_VARIABLE, Options


@hookimpl
def saywell_route_models() -> Iterable[Provider]:
    yield Provider(
        "gemini", generation=_chat, embedding=_embedder, settings=Options, key_variable=KEY_VARIABLE
    )


def _chat(config: ModelConfig, options: Options) -> ChatModel:
    from saywell_gemini.chat import GeminiChat

    return GeminiChat(config, options)


def _embedder(config: ModelConfig, options: Options) -> Embedder:
    from saywell_gemini.embedding import GeminiEmbedder

    return GeminiEmbedder(config, options)
