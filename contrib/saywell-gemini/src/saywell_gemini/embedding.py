from collections.abc import Sequence
from math import hypot, isfinite

from google.genai import types

from saywell import ModelConfig
from saywell_gemini.connection import Connected
from saywell_gemini.options import Options

_BATCH = 100
"""The most that the API takes in one request."""


class GeminiEmbedder(Connected):
    def __init__(self, config: ModelConfig, options: Options) -> None:
        super().__init__(config)
        self._model = config.name or "gemini-embedding-2"
        self._settings = types.EmbedContentConfig(output_dimensionality=options.dimensions)
        self.identity = f"gemini:{self._model}:{options.dimensions}"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), _BATCH):
            # Bare strings would be taken as the parts of one document, and an empty one is refused.
            batch: list[types.ContentUnion] = [
                types.UserContent(t or " ") for t in texts[start : start + _BATCH]
            ]
            with self.explaining(self._model):
                answer = await self.models.embed_content(
                    model=self._model, contents=batch, config=self._settings
                )
                vectors += [
                    _unit(e.values or []) for _, e in zip(batch, answer.embeddings or [], strict=True)
                ]
        return vectors


def _unit(vector: list[float]) -> list[float]:
    """Some models give length 1 only at their full number of dimensions."""
    length = hypot(*vector)
    if not (length and isfinite(length)):
        raise ValueError("This vector has no direction.")
    return [value / length for value in vector]
