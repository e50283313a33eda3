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

    @property
    def blended(self) -> Floats:
        """What the store is searched with: near both the present topic and a new one."""
        return self.own if self.context is None else unit(self.own + self.context * 0.5)


async def probe_for(query: Query, recent: RecentVectors, embedder: Embedder) -> Probe:
    text = _read(query.text, whole=query.purpose != "reviewer") or "?"  # hosted embedders refuse a blank
    said = (_read(message.text, whole=message.source == "customer") for message in reversed(query.earlier))
    earlier = list(filter(None, said))
    weight = CONTEXT[query.purpose]
    own, *before = await recent.of([text, *earlier[: len(EARLIER) if weight else 0]], embedder)
    if not before:
        return Probe(text, own)
    context = sum((share * vector for share, vector in zip(EARLIER, before, strict=False)), 0 * own)
    return Probe(text, own, unit(context), weight)


def _read(text: str, *, whole: bool) -> str:
    """The same in every role, so that a draft's vector serves again when it has become an earlier reply."""
    text = text.strip()
    return text if whole or len(text) <= 2 * GIST else f"{text[:GIST]} {text[-GIST:]}"
