"""The screen itself: a draft goes in, and the values that nothing vouches for come out."""

import asyncio
from collections.abc import Callable
from typing import Literal, TypeVar

from cachetools import LRUCache

from saywell.contracts import Models
from saywell.records import PASS, MessageCase, TurnContext, Verdict, Violation, locale_chain
from saywell_plugins.grounding.audit import Audit
from saywell_plugins.grounding.draft import Draft
from saywell_plugins.grounding.reading import Reader
from saywell_plugins.grounding.sources import QUICK, Library

T = TypeVar("T")

_FAULTS = {
    "unsourced": "{kind} with no source",
    "misplaced": "{kind} that the data gives for something else",
}
_ADVICE = (
    "Nothing in the conversation, the tool results or the instructions gives these values for what the "
    "draft says of them: {quotes}. Copy each from its source, taking care to use the right row, or look it "
    "up with a tool. If it cannot be had, leave it out or say that it is not known."
)


class Grounding:
    def __init__(self) -> None:
        self._readers: LRUCache[str, Reader] = LRUCache(64)
        self._library = Library()

    @property
    def role(self) -> Literal["screen"]:
        return "screen"

    async def review(self, case: MessageCase, models: Models) -> Verdict:
        context = case.brief.context
        reader = await self._reader(context)
        is_short = len(case.draft) <= QUICK
        draft = await _run(lambda: Draft(case, reader, context.today), here=is_short)
        if not draft.claims:
            return PASS
        audit = Audit(draft, await self._library.evidence(case, reader))
        violations = dict.fromkeys(
            Violation("fact", _FAULTS[fault].format(kind=value.meaning.kind), draft.quote(value))
            for value, fault in await _run(audit.faults, here=is_short)
        )
        if not violations:
            return PASS
        quotes = ", ".join(dict.fromkeys(f'"{violation.quote}"' for violation in violations))
        return Verdict(tuple(violations), _ADVICE.format(quotes=quotes))

    async def _reader(self, context: TurnContext) -> Reader:
        chain = locale_chain(context.locale or context.customer.locale or context.agent.fallback_locale)
        language = chain[-1] if chain else ""
        if (reader := self._readers.get(language)) is None:
            built = await asyncio.to_thread(Reader, language)
            reader = self._readers.setdefault(language, built)
        return reader


async def _run(work: Callable[[], T], *, here: bool) -> T:
    return work() if here else await asyncio.to_thread(work)
