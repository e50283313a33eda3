from collections.abc import Sequence
from typing import Literal, Protocol, runtime_checkable

from saywell.contracts.models import Models
from saywell.records import MessageCase, Outgoing, Passage, ToolCase, Verdict, Violation


@runtime_checkable
class MessageReviewer(Protocol):
    @property
    def role(self) -> Literal["screen", "judge"]:
        """A screen is cheap and reads every draft; its violations are suspicions for the judges.

        A judge reads a draft when review is asked for or a screen suspects something, and its word is final.
        """

    async def review(self, case: MessageCase, models: Models) -> Verdict: ...


@runtime_checkable
class ToolReviewer(Protocol):
    async def review_calls(self, case: ToolCase, models: Models) -> Verdict: ...


@runtime_checkable
class ExitCheck(Protocol):
    """Every check edits, the built-in ones last. Then every check inspects, and the text is final."""

    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        """The passages to send: `outgoing.passages` to change nothing."""

    async def inspect(self, outgoing: Outgoing) -> Sequence[Violation]:
        """Why the text must not be sent: nothing if it may."""
