from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from saywell.records.models import AssistantMessage, Text


@frozen
class Section:
    """A named part of a prompt. Each prop's text goes, once, where the template has its `{name}`."""

    name: str
    template: str
    props: Mapping[str, str] = field(factory=dict)
    in_prefix: bool = field(default=False, kw_only=True)
    """It is the same for every turn and session, and goes in the system prompt."""
    dialogue: Mapping[str, tuple[Text | AssistantMessage, ...]] = field(factory=dict, kw_only=True)
    """Props that are sent as chat messages rather than as their text."""


@frozen(kw_only=True)
class BuiltSection:
    """A section as a model was sent it."""

    name: str
    original_template: str
    props: Mapping[str, str]
    action: Literal["kept", "replaced", "vetoed"]
    builder: str | None
    template: str
    text: str
    in_prefix: bool
