"""The screen itself: a draft goes in, and the values that nothing vouches for come out."""

import asyncio
from contextlib import suppress
from math import inf
from typing import Literal

from cachetools import LRUCache

from saywell.contracts import Models
from saywell.records import PASS, MessageCase, TurnContext, Verdict, Violation, locale_chain
from saywell_plugins.grounding.audit import Audit
from saywell_plugins.grounding.draft import Draft
from saywell_plugins.grounding.evidence import Evidence, Library, TooMuchToReadError
from saywell_plugins.grounding.reading import Reader

_QUICK = 2_000
"""Characters that can be read without holding up the event loop."""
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
        reader = await self._reader(case.brief.context)
        if len(case.draft) <= _QUICK:
            with suppress(TooMuchToReadError):
                return self._verdict(case, reader, _QUICK)
        return await asyncio.to_thread(self._verdict, case, reader, inf)

    def _verdict(self, case: MessageCase, reader: Reader, allowance: float) -> Verdict:
        draft = Draft(case, reader, case.brief.context.today)
        if not draft.claims:
            return PASS
        violations = dict.fromkeys(
            Violation("fact", _FAULTS[fault].format(kind=value.meaning.kind), draft.quote(value))
            for value, fault in Audit(draft, Evidence(case, reader, self._library, allowance)).faults()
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
