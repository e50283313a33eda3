"""No placeholder, marker or prompt tag that the writer left in reaches the customer."""

import re
from collections.abc import Sequence
from functools import lru_cache

from saywell.records import Outgoing, Passage, Violation
from saywell_plugins.guarantees.passages import Check, merged

_TEMPLATE_SYNTAX = re.compile(
    r"\{\s?\{[^{}\n]{0,60}\}{0,2}|\{[%#]|[%#]\}|\{\s*[^\W\d][\w.]*\s*(?:\|[^{}\n]{0,40})?\}"
)
_CLOSING_BRACES = re.compile(r"\}\}")
_MARKER = re.compile(r"(?:\[\[|\[\s*say\s*:|&#91;)[^\]\n]{0,70}\]{0,2}|\bsay:[\w.#-]+\s*\]\]?", re.IGNORECASE)
_MODEL_TAGS = frozenset({"think", "thinking"})


class Leftovers(Check):
    async def inspect(self, outgoing: Outgoing) -> Sequence[Violation]:
        faults = []
        seam = Passage(outgoing.sent[-1:] if outgoing.sent.endswith(("{", "[")) else "")
        for passage in merged([seam, *outgoing.passages]):
            if passage.inserted:
                continue
            text = passage.text
            stray_braces = text.count("}") > text.count("{") and _CLOSING_BRACES.search(text)
            if found := _TEMPLATE_SYNTAX.search(text) or stray_braces:
                faults.append(
                    Violation(
                        "style",
                        "this placeholder is unfilled; write around the value, and never guess it",
                        found[0],
                    )
                )
            if found := _MARKER.search(text):
                faults.append(Violation("style", "this is not one of the markers on offer", found[0]))
            if found := _tags(outgoing.internal_tags).search(text):
                faults.append(Violation("style", "tags are not for the customer", found[0]))
        return faults


@lru_cache(maxsize=8)
def _tags(names: frozenset[str]) -> re.Pattern[str]:
    alternatives = "|".join(map(re.escape, sorted(names | _MODEL_TAGS)))
    return re.compile(rf"<\s*/?\s*(?:{alternatives})(?![\w@.-])[^<>\n]{{0,80}}>?|<\|\w+\|>", re.IGNORECASE)
