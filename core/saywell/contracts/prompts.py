from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from saywell.records import Case, Route, Section


@runtime_checkable
class PromptLibrary(Protocol):
    """The default prompts, which builders then adapt."""

    @property
    def tags(self) -> frozenset[str]:
        """The tags that lay the prompts out. A draft that holds one is never delivered."""

    def templates(self, route: Route) -> Mapping[str, str]:
        """The original template of every section that the route may use, by name."""

    def sections(self, case: Case) -> Sequence[Section]:
        """A case's sections in order, with untrusted text made harmless in the props."""


@runtime_checkable
class TemplateFilter(Protocol):
    def __call__(self, value: Any, /, *args: Any, locale: str | None, **kwargs: Any) -> str:
        """Format a field for a customer in `locale`. If it raises, the placeholder counts as unfilled."""
