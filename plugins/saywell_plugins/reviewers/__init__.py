"""The reviewers that ask a model: one call for a draft or a step's tool calls, however many rules apply."""

from collections.abc import Iterable
from typing import Literal

from saywell.contracts import MessageReviewer, Models, ToolReviewer
from saywell.plugin import Component, hookimpl
from saywell.records import MessageCase, ToolCase, Verdict


class ModelMessageReviewer:
    role: Literal["judge"] = "judge"

    async def review(self, case: MessageCase, models: Models) -> Verdict:
        return await models.ask(case, Verdict)


class ModelToolReviewer:
    async def review_calls(self, case: ToolCase, models: Models) -> Verdict:
        return await models.ask(case, Verdict)


@hookimpl
def saywell_reviewers() -> Iterable[Component[MessageReviewer | ToolReviewer]]:
    yield Component("message", lambda _: ModelMessageReviewer(), default=True)
    yield Component("tools", lambda _: ModelToolReviewer(), default=True)
