"""The SDK's client, and its errors in Saywell's terms."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten
from typing import Self

import httpx2
from google import genai
from google.genai import errors, types

from saywell import ConfigurationError, ModelConfig, ModelError
from saywell_gemini.options import KEY_VARIABLE


class Connected:
    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self._key = (config.api_key or os.environ.get(KEY_VARIABLE, "")).strip()
        if not re.fullmatch(r"[!-~]+", self._key):
            raise ConfigurationError(
                f"The gemini provider needs a key: set {KEY_VARIABLE}, or pass api_key to ModelConfig."
            )

    async def __aenter__(self) -> Self:
        # Left to choose its own transport, the SDK may wait and retry, which is Saywell's job.
        self._http = httpx2.AsyncClient(timeout=None)
        options = types.HttpOptions(base_url=self.config.base_url, httpx_async_client=self._http)
        self._client = genai.Client(api_key=self._key, vertexai=False, http_options=options)
        self.models = self._client.aio.models
        return self

    async def __aexit__(self, *_: object) -> None:
        self._client.close()
        await self._http.aclose()

    @contextmanager
    def explaining(self, model: str) -> Iterator[None]:
        try:
            yield
        except errors.APIError as error:
            raise self._rejected(error, model) from None
        except httpx2.HTTPError:
            raise ModelError("No whole answer came from Gemini: check the network.", transient=True) from None
        except (ValueError, TypeError, AttributeError, LookupError):
            raise ModelError("Gemini's answer could not be read: check base_url.", transient=True) from None

    def _rejected(self, error: errors.APIError, model: str) -> ModelError:
        details = str(error.details)
        if error.code == 401 or "API_KEY_INVALID" in details:
            return ModelError(f"Gemini refused the key: set {KEY_VARIABLE} or api_key to a valid one.")
        said = shorten(str(error.message or error.status).replace(self._key, "[hidden]")[:1000], 300)
        quote = repr(said.rstrip("."))
        answered = f"Gemini answered {error.code} ({quote})"
        if error.code in (408, 429) or (error.code or 500) >= 500:
            delay = re.search(r"'retryDelay': '(\d+(?:\.\d+)?)s'", details)
            wait = float(delay[1]) if delay else None
            return ModelError(
                f"{answered}: try again or add a fallback.", transient=True, retry_after=wait, quote=quote
            )
        return ModelError(
            f"{answered}: check that the model {model!r} exists and that the key may use it.", quote=quote
        )
