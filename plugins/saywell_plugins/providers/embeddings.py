"""Vectors from the Embeddings API, at OpenAI or on a compatible server."""

import json
from base64 import b64decode
from collections.abc import Iterator, Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from saywell.records import ModelConfig
from saywell_plugins.providers.endpoint import Endpoint, Json, Remote
from saywell_plugins.providers.faults import MALFORMED
from saywell_plugins.providers.openai_sdk import compatible_endpoint, openai_endpoint
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool

# OpenAI's limits are in tokens. A token is at least a byte, so these hold without a tokenizer.
_TEXT_BYTES = 8_000
_BATCH_BYTES = 300_000
_BATCH_TEXTS = 256


class _Embedder(Remote):
    def __init__(self, endpoint: Endpoint, model: str, options: Options) -> None:
        super().__init__(endpoint)
        self._model = model
        # One name can mean different models on two servers, and `extra_body` can set `dimensions`.
        source = json.dumps(
            [endpoint.access.origin, endpoint.access.path, options.extra_body], sort_keys=True
        )
        self.identity = f"{model}@{sha256(source.encode()).hexdigest()[:12]}"

    async def embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        vectors: list[NDArray[np.float32]] = []
        for batch in _batches(texts):
            body = {"model": self._model, "input": batch, "encoding_format": "base64"}
            answer = await self.endpoint.post("/embeddings", body)
            try:
                vectors.extend(_unit_vectors(answer, len(batch)))
            except MALFORMED:
                raise self.faults.unreadable() from None
        return vectors


class OpenAIEmbedder(_Embedder):
    def __init__(self, config: ModelConfig, options: Options, pool: Pool) -> None:
        super().__init__(
            openai_endpoint(config, options, pool), config.name or "text-embedding-3-small", options
        )


class CompatibleEmbedder(_Embedder):
    def __init__(self, config: ModelConfig, options: Options, pool: Pool) -> None:
        super().__init__(compatible_endpoint(config, options, pool), str(config.name), options)


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        data = text.encode(errors="replace")[:_TEXT_BYTES] or b" "  # an empty text is refused
        if len(batch) == _BATCH_TEXTS or size + len(data) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(data.decode(errors="ignore"))
        size += len(data)
    if batch:
        yield batch


def _unit_vectors(answer: Json, expected: int) -> NDArray[np.float32]:
    # Some servers send numbers whatever was asked for, and some leave out the index.
    given = {item.get("index", n): item["embedding"] for n, item in enumerate(answer["data"])}
    rows = (given[n] for n in range(expected))
    matrix = np.array([np.frombuffer(b64decode(r), "<f4") if isinstance(r, str) else r for r in rows], "f4")
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    if matrix.ndim != 2 or not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("These are not vectors with a direction.")
    matrix /= lengths
    return matrix
