"""How much of the conversation counts towards a query."""

from saywell.records import Query

CONTEXT = {
    "writer": (0.3, 0.3),
    "rules": (0.5, 0.35, 0.25, 0.17),
    "passages": (0.3, 0.3),
    "reviewer": (),
}
"""For each purpose, the weights of earlier messages from the latest back. The query's own text has 1."""


def weighted_texts(query: Query) -> list[tuple[str, float]]:
    """The query's own text, then the earlier ones that count. None is blank."""
    earlier = zip((m.text for m in reversed(query.earlier)), CONTEXT[query.purpose], strict=False)
    return [(query.text.strip() or "?", 1.0), *((text.strip(), w) for text, w in earlier if text.strip())]
