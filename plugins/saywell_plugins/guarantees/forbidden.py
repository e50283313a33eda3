"""Forbidden wording is never delivered, however it is cased, spaced, emphasised or split."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from saywell.records import Outgoing, Violation
from saywell_plugins.guarantees.passages import Check

_MARKDOWN = re.compile(r"[*_~`\\]")
_UNSEEN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff]"
)
_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ“”‐‑‒–—―−", "'''\"\"-------")


class Forbidden(Check):
    async def inspect(self, outgoing: Outgoing) -> Sequence[Violation]:
        if not outgoing.agent.forbidden:
            return ()
        # With what was sent, since a phrase may end in this piece having begun in an earlier one.
        whole = outgoing.sent + outgoing.text
        as_read = _as_read(whole)
        folded = as_read.casefold()
        found = []
        for phrase in outgoing.agent.forbidden:
            if isinstance(phrase, str):
                found += [phrase] if phrase in whole or _phrase(phrase).search(folded) else []
            elif match := next(filter(None, map(phrase.search, (outgoing.text, whole, as_read))), None):
                found.append(match[0])
        return [
            Violation("policy", "this wording is forbidden; say it another way or not at all", quote)
            for quote in found
        ]


def _as_read(text: str) -> str:
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).translate(_PLAIN_PUNCTUATION)
    return " ".join(_MARKDOWN.sub("", plain).split())


@lru_cache(maxsize=4096)
def _phrase(phrase: str) -> re.Pattern[str]:
    """So that "risk-free" finds "risk free", "risk - free" and "riskfree"."""
    words = [word for word in re.split(r"[ -]+", _as_read(phrase).casefold()) if word] or [phrase]
    return re.compile("[ -]*".join(map(re.escape, words)))
