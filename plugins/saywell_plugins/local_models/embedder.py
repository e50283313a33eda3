import asyncio
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

from attrs import frozen

from saywell.contracts import Vector
from saywell.records import ModelConfig
from saywell_plugins.local_models import files

if TYPE_CHECKING:
    from saywell_plugins.local_models.encoder import Encoder

METHOD = 4
"""Raised whenever the same files come to give other vectors, so that the kept ones are made again."""


@frozen(kw_only=True)
class LocalSettings:
    file: str | None = None
    """The ONNX file within the model's folder, in place of the usual ones."""
    pooling: Literal["mean", "first"] = "mean"
    """How the model's authors make one vector of its tokens': their mean, or the first (CLS) token's."""


class LocalEmbedder:
    """A sentence-embedding model, loaded when it is entered and run off the event loop."""

    def __init__(self, config: ModelConfig, settings: LocalSettings) -> None:
        self._name = config.name or files.DEFAULT_MODEL
        self._networks = (settings.file,) if settings.file else files.NETWORKS
        self._pooling = settings.pooling
        self._files = None if files.is_on_hub(self._name) else files.in_folder(self._name, self._networks)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(lambda: self._encoder)
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    @property
    def identity(self) -> str:
        return f"local{METHOD}:{self._encoder.fingerprint}:{self._pooling}"

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        # One at a time: a quantized network scales by the whole batch, which would move each text's vector.
        return await asyncio.to_thread(lambda: [self._encoder.encode(text, self._pooling) for text in texts])

    async def estimate(self, texts: Sequence[str]) -> Sequence[Vector] | None:
        if self._pooling != "mean":
            return None  # only a mean of tokens is like a sum of tokens
        lexicon, words = self._encoder.lexicon, [self._encoder.words_in(text) for text in texts]
        if all(map(lexicon.knows, words)):  # adding up is quicker than handing the job to a thread
            return list(map(lexicon.estimate, words))
        return await asyncio.to_thread(lambda: list(map(lexicon.estimate, words)))

    @cached_property
    def _encoder(self) -> "Encoder":
        from saywell_plugins.local_models.encoder import load

        return load(self._files or files.from_hub(self._name, self._networks))
