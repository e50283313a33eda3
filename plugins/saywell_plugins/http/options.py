import re
from collections.abc import Mapping
from typing import Any

from attrs import asdict, field, frozen
from attrs.validators import ge, gt, le

from saywell import ConfigurationError, InvalidInputError
from saywell.plugin import structure


def _check_origins(_: object, __: object, origins: tuple[str, ...]) -> None:
    for origin in origins:
        if not re.fullmatch(r"\*|[a-z][\w+.-]*://[^/*\s]+", origin):
            raise ValueError(f"{origin!r} is no origin; write it like 'https://shop.example', with no path")


@frozen(kw_only=True)
class Options:
    """Given to `serve` or `app`, or in `Server(settings={"http": ...})`. Limits are for each worker."""

    host: str = "127.0.0.1"
    port: int = field(default=8800, validator=[ge(0), le(65535)])
    reuse_port: bool = False
    open_browser: bool = False
    operator_key: str | None = field(default=None, repr=False)
    allowed_origins: tuple[str, ...] = field(default=(), validator=_check_origins)
    max_body: int = field(default=512 * 1024, validator=gt(0))
    max_message: int = field(default=32_000, validator=[gt(0), le(32_000)])
    max_wait: float = field(default=60, validator=ge(0))
    max_turns: int = field(default=2_000, validator=gt(0))
    max_readers: int = field(default=10_000, validator=gt(0))
    max_readers_a_session: int = field(default=16, validator=gt(0))
    messages_a_minute: int = field(default=60, validator=gt(0))
    requests_a_minute: int = field(default=1_200, validator=gt(0))
    client_timeout: float = field(default=30, validator=gt(0))
    grace: float = field(default=30, validator=ge(0))

    def overridden(self, given: Mapping[str, Any]) -> "Options":
        try:
            return structure(asdict(self) | dict(given), Options, "The HTTP API is set up wrongly")
        except InvalidInputError as error:
            raise ConfigurationError(str(error)) from None
