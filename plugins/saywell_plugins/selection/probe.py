"""A query as vectors: its own text, and the conversation before it."""

from attrs import frozen

from saywell.contracts import Embedder
from saywell.records import Query
from saywell_plugins.selection.arrays import Floats, unit
from saywell_plugins.selection.embedding import RecentVectors

EARLIER = (1.0, 1.0, 0.5, 0.5)
"""The weights of earlier messages among themselves, from the latest back."""
CONTEXT = {"writer": 0.5, "passages": 0.5, "rules": 1.5, "reviewer": 0.0}
"""The most that they count beside the query's own text. A rule holds for a topic, a response for a turn."""
GIST = 120
"""Characters read from each end of a draft or a reply. Embedding costs by the word, and these can be long."""


@frozen(eq=False)
class Probe:
    text: str
    own: Floats
    context: Floats | None = None
    context_weight: float = 0.0
    is_rough: bool = False
    """Some of it is estimated."""

    @property
    def blended(self) -> Floats:
        """What the store is searched with: near both the present topic and a new one."""
        return self.own if self.context is None else unit(self.own + self.context * 0.5)


async def probe_for(
    query: Query, recent: RecentVectors, embedder: Embedder, estimates: Embedder | None = None
) -> Probe:
    """With `estimates`, only what the customer wrote goes to the embedder."""
    weight = CONTEXT[query.purpose]
    said = [(query.text.strip() or "?", query.purpose != "reviewer")]  # hosted embedders refuse a blank
    earlier = [(m.text.strip(), m.source == "customer") for m in reversed(query.earlier) if m.text.strip()]
    said += earlier[: len(EARLIER) if weight else 0]

    texts = [text if by_customer else _gist(text) for text, by_customer in said]
    rough = [_gist(text) for text, by_customer in said if not by_customer] if estimates else []
    vectors = await recent.of(rough, estimates) if estimates else {}
    vectors |= await recent.of([text for text in texts if text not in rough], embedder)

    own, *before = (vectors[text] for text in texts)
    context = sum((share * vector for share, vector in zip(EARLIER, before, strict=False)), 0 * own)
    return Probe(texts[0], own, unit(context) if before else None, weight, is_rough=bool(rough))


def _gist(text: str) -> str:
    """The same in every role, so that a draft's vector serves again when it has become an earlier reply."""
    return text if len(text) <= 2 * GIST else f"{text[:GIST]} {text[-GIST:]}"
