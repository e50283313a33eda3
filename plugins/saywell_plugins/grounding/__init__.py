"""The `grounding` reviewer: every value in a draft needs a source."""

from collections.abc import Iterable

from saywell.contracts import MessageReviewer
from saywell.plugin import Component, Setup, hookimpl


def _grounding(setup: Setup[None]) -> MessageReviewer:
    from saywell_plugins.grounding.reviewer import Grounding

    return Grounding()


@hookimpl
def saywell_reviewers() -> Iterable[Component[MessageReviewer]]:
    yield Component("grounding", _grounding, default=True)
