"""A writer with no model: it picks the exact responses that answer the question, or abstains."""

import re
from collections.abc import Callable, Sequence

from attrs import frozen

from saywell import ModelError
from saywell.records import Completion, Offer, Request

MAX_PARTS = 5
"""A message with more is a story, not a list of questions, and is only taken whole."""
UNRELATED = 0.15
"""About the similarity of two texts that have nothing to do with each other."""

_BREAK = re.compile(r"(?<=[.?!;])\s|[\n。？！]|\s(?:and|also|plus|und|et|&)\s", re.IGNORECASE)


@frozen(kw_only=True)
class CatalogueSettings:
    """The defaults suit the built-in selector and embedder."""

    min_lead: float = 0.07
    """How far the best response must be ahead of the next."""
    min_confidence: float = 0.64
    """What its score and its lead must add up to."""


@frozen
class CatalogueModel:
    settings: CatalogueSettings

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        if request.search is None:
            raise ModelError(
                f"The catalogue provider only picks exact responses, so it cannot serve {request.route}: "
                "route that to a chat model."
            )
        whole = self._choice(await request.search(request.question))
        for_parts = [self._choice(await request.search(part)) for part in _parts(request.question)]
        markers = list(dict.fromkeys(filter(None, for_parts)))
        text = "\n\n".join(markers) if len(markers) > 1 or not whole else whole
        if text and on_text:
            on_text(text)
        return Completion(text=text, model="catalogue")

    def _choice(self, offers: Sequence[Offer]) -> str | None:
        if not offers:
            return None
        best, *rivals = offers
        # In a small catalogue it is easy to lead, so having no answer is a rival too.
        lead = min([best.similarity - UNRELATED, *(best.score - rival.score for rival in rivals)])
        is_sure = lead >= self.settings.min_lead and best.score + lead >= self.settings.min_confidence
        return best.marker if is_sure else None


def _parts(question: str) -> list[str]:
    """The pieces that may each be a question, if there are several. One English word is too little."""
    pieces = (piece.strip(" ,;") for piece in _BREAK.split(question))
    parts = [piece for piece in pieces if " " in piece or not piece.isascii()]
    return parts if 1 < len(parts) <= MAX_PARTS else []
