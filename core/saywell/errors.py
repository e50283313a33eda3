"""Every error that Saywell raises on purpose. Each message names the cause and, where it can, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class SaywellError(Exception):
    """The base of Saywell's errors. Its message is safe to show an operator, but not a customer."""


class ConfigurationError(SaywellError, ValueError):
    """The server, an agent or a catalogue entry is set up wrongly."""


class NoModelError(ConfigurationError):
    """Neither the code nor the environment says which model to use."""


class PluginError(ConfigurationError):
    """A plugin did not load, or broke its contract."""


class PromptError(ConfigurationError):
    """A prompt builder gave something that cannot be made into a prompt."""


class InvalidInputError(SaywellError, ValueError):
    """A message, history, file or other input has the wrong shape or is past a limit."""


class NotFoundError(SaywellError, LookupError):
    """Nothing has the given id."""


class ModelError(SaywellError):
    """A model gave no complete answer. `transient` says that the same request may work if sent again.

    `quote` is the part of the message that the server wrote. It may repeat the prompt, so logs leave it out.
    """

    def __init__(
        self, message: str, *, transient: bool = False, retry_after: float | None = None, quote: str = ""
    ) -> None:
        super().__init__(message)
        self.quote = quote
        self.transient = transient
        self.retry_after = retry_after


class UnusableAnswerError(ModelError):
    """The model was reached, but its answer was cut off, refused or not in the form asked for."""


class StoreError(SaywellError):
    """A store could not be opened, read or written."""


class ConflictError(SaywellError):
    """A write was refused because the session has moved on since it was read."""


class SaywellWarning(UserWarning):
    """A set-up that works, but probably not as its author meant."""


def suggest(given: str, known: Iterable[str]) -> str:
    """The end of an error about an unknown name: the nearest known one, or else the choices."""
    names = sorted(known)
    if nearest := get_close_matches(given, names, n=1):
        return f"did you mean {nearest[0]!r}?"
    if not names:
        return "there are none."
    return f"choose from {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}"
