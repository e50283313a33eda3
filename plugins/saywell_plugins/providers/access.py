"""Where a model server is and how to be let in, with everything secret kept apart."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from attrs import field, frozen

from saywell import ConfigurationError
from saywell.records import ModelConfig
from saywell_plugins.providers.options import Options

_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_HEADER_VALUE = re.compile(r"[ -~]*")
_SHORTEST_TOKEN = 12
"""A path segment, query value or header value this long may be a key."""


@frozen(kw_only=True)
class Access:
    origin: str
    """The scheme, host and port: the only part of a URL that is safe to show."""
    key_source: str
    """Where the user sets the key."""
    path: str = field(repr=False)
    query: Mapping[str, str] = field(repr=False)
    key: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[hidden]")
        return text


def vendor_access(config: ModelConfig, options: Options, vendor: str, default_url: str) -> Access:
    """For a vendor's own API, whose key and URL may come from VENDOR_API_KEY and VENDOR_BASE_URL."""
    variable = f"{vendor}_API_KEY"
    key = (config.api_key or os.environ.get(variable, "")).strip()
    if not key:
        raise ConfigurationError(
            f"The {config.provider} provider needs a key: set {variable}, or pass api_key to ModelConfig."
        )
    url = config.base_url or os.environ.get(f"{vendor}_BASE_URL") or default_url
    return _access(url, key, "api_key" if config.api_key else variable, options)


def own_access(config: ModelConfig, options: Options) -> Access:
    """For any other server, which is given nothing from the environment."""
    if not (config.base_url and config.name):
        missing = "a base_url" if config.name else "a model name" if config.base_url else "both"
        raise ConfigurationError(
            f"The compatible provider needs a model name and a base_url, and lacks {missing}: "
            'write ModelConfig("compatible:MODEL", base_url="http://localhost:11434/v1").'
        )
    return _access(config.base_url, (config.api_key or "").strip(), "api_key", options)


def _access(base_url: str, key: str, key_source: str, options: Options) -> Access:
    try:
        url = urlsplit(base_url.strip())
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ConfigurationError("base_url must be an HTTP address, such as http://localhost:11434/v1.")
    if not _HEADER_VALUE.fullmatch(key):
        raise ConfigurationError(f"{key_source} holds a character that no key has: paste it again.")
    headers = dict(options.extra_headers)
    if not all(_HEADER_NAME.fullmatch(n) and _HEADER_VALUE.fullmatch(v) for n, v in headers.items()):
        raise ConfigurationError("Each name and value in extra_headers must be one line of plain ASCII.")

    # Left in the URL, a login would be written to the HTTP library's log.
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if user or password:
        headers["Authorization"] = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
    query = dict(parse_qsl(url.query))
    tokens = [*url.path.split("/"), *query.values(), *" ".join(headers.values()).split()]
    secrets = {key, password or user, *(token for token in tokens if len(token) >= _SHORTEST_TOKEN)} - {""}
    return Access(
        origin=f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        key_source=key_source,
        path=url.path.rstrip("/"),
        query=query,
        key=key,
        headers=headers,
        secrets=tuple(sorted(secrets | {quote(s, safe="") for s in secrets}, key=len, reverse=True)),
    )
