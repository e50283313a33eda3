"""A writer with no model: it picks the exact responses that answer the question, or abstains."""

from collections.abc import Callable, Sequence

from attrs import frozen

from saywell import ModelError
from saywell.records import Completion, Offer, Request


@frozen(kw_only=True)
class CatalogueSettings:
    min_similarity: float = 0.45
    min_margin: float = 0.04


@frozen
class CatalogueModel:
    settings: CatalogueSettings

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        if request.search is None:
            raise ModelError(
                f"The catalogue provider only picks exact responses, so it cannot serve {request.route}: "
                "route that to a chat model."
            )
        text = self._choice(await request.search(request.question))
        if text and on_text:
            on_text(text)
        return Completion(text=text, model="catalogue")

    def _choice(self, offers: Sequence[Offer]) -> str:
        if not offers or offers[0].similarity < self.settings.min_similarity:
            return ""
        if len(offers) > 1 and offers[0].score - offers[1].score < self.settings.min_margin:
            return ""
        return offers[0].marker
