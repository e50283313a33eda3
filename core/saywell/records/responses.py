"""Approved wording: as it is declared, and as a model is shown it."""

import re
from datetime import date
from functools import cached_property
from hashlib import sha256
from typing import Literal

from attrs import field, frozen

MARKER = re.compile(r"\[\[\s*say\s*:\s*([\w.#-]+)\s*\]\]", re.IGNORECASE)
"""What a writer types to have an exact response inserted. The group is the response's handle."""


def digest(*parts: object, length: int = 12) -> str:
    """A short hash of plain values that is the same in every process."""
    return sha256(ascii(parts).encode()).hexdigest()[:length]


@frozen(kw_only=True)
class CannedResponse:
    template: str
    id: str = ""
    note: str | None = None
    signals: tuple[str, ...] = ()
    field_dependencies: tuple[str, ...] = ()
    exact: bool = False
    once_per_session: bool = False
    only_with_policy: bool = False
    locale: str | None = None
    variant_of: str | None = None
    valid_from: date | None = None
    valid_until: date | None = None
    approved_by: str | None = None
    placeholders: tuple[str, ...] = ()
    """The fields that the template uses with no default. Filled in when the response is added."""
    origin: str | None = field(default=None, eq=False)
    """Where it was declared, such as a file and row, for error messages."""

    @property
    def needs(self) -> tuple[str, ...]:
        """The fields without which the response is left out."""
        return (*self.field_dependencies, *self.placeholders) if self.exact else self.field_dependencies

    @property
    def family(self) -> str:
        """The id shared by a response and its variants in other locales."""
        return self.variant_of or self.id

    @property
    def handle(self) -> str:
        return self.id if re.fullmatch(r"[\w.-]{1,64}", self.id, re.ASCII) else digest(self.id)

    @property
    def marker(self) -> str:
        return f"[[say:{self.handle}]]"

    @cached_property
    def version(self) -> str:
        """Changes whenever anything about the response does."""
        return digest(
            (self.id, self.template, self.note, self.signals, self.field_dependencies, self.approved_by),
            (self.exact, self.once_per_session, self.only_with_policy, self.locale, self.variant_of),
            (str(self.valid_from), str(self.valid_until)),
        )


Tier = Literal["supplied", "rule", "agent"]


@frozen(kw_only=True)
class Example:
    """A response rendered with this turn's fields, or a text that a tool or retriever supplied."""

    text: str
    response: CannedResponse | None = None
    handle: str | None = None
    """Set when code will insert the text wherever the writer puts `marker`."""
    call: str | None = None
    """The tool call whose fields it was rendered with, when calls disagree."""
    tier: Tier = field(default="agent", eq=False)
    score: float | None = field(default=None, eq=False)

    @property
    def id(self) -> str | None:
        return self.response.id if self.response else None

    @property
    def note(self) -> str | None:
        return self.response.note if self.response else None

    @property
    def marker(self) -> str | None:
        return f"[[say:{self.handle}]]" if self.handle else None
