"""Limits on what is declared and sent, with the checks that refuse what is past them."""

import re
from collections.abc import Sequence

from saywell.errors import ConfigurationError, InvalidInputError
from saywell.records import CannedResponse

MAX_ID = 200
MAX_TEXT = 20_000
MAX_SIGNALS = 1_000
MAX_INSTRUCTIONS = 200_000
MAX_MESSAGE = 32_000

_LOCALE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")
_FIELD = re.compile(r"[^\W\d]\w*(\.[^.{}]+)*")


def check_text(text: object, what: str, limit: int = MAX_TEXT) -> None:
    if not isinstance(text, str) or not text.strip():
        raise ConfigurationError(f"{what} must be text, and not empty.")
    if len(text) > limit:
        raise ConfigurationError(
            f"{what} has {len(text):,} characters, and the limit is {limit:,}; shorten it."
        )


def check_locale(locale: str | None) -> None:
    if locale is not None and not (isinstance(locale, str) and _LOCALE.fullmatch(locale)):
        raise ConfigurationError(f"{locale!r} is not a locale; write it like 'fr' or 'pt-BR'.")


def check_signals(signals: Sequence[str]) -> None:
    if len(signals) > MAX_SIGNALS:
        raise ConfigurationError(f"An entry has {len(signals):,} signals, and the limit is {MAX_SIGNALS:,}.")
    for signal in signals:
        check_text(signal, "A signal")


def check_response(response: CannedResponse) -> None:
    check_text(response.template, "A template")
    check_signals(response.signals)
    check_locale(response.locale)
    if response.note and response.note.strip():
        check_text(response.note, "A note")
    for name in response.field_dependencies:
        if not _FIELD.fullmatch(name):
            raise ConfigurationError(f"{name!r} is not a field's name; write it like 'eta' or 'order.total'.")
    if response.valid_from and response.valid_until and response.valid_from > response.valid_until:
        raise ConfigurationError("valid_from is after valid_until, so the response could never be used.")


def checked_message(text: str) -> str:
    try:
        check_text(text, "A message", MAX_MESSAGE)
    except ConfigurationError as error:
        raise InvalidInputError(str(error)) from None
    # Half of a surrogate pair, as from a cut emoji, cannot be sent to any model.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
