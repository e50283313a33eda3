"""The selector with the real local embedder and the exact store, and no server around them."""

from datetime import date

from saywell.records import AgentProfile, Entry, Message, ModelConfig, Query, TurnContext
from saywell_plugins.local_models.embedder import LocalEmbedder, LocalSettings
from saywell_plugins.selection.selector import RelevanceSelector
from saywell_plugins.vector_stores.exact import ExactStore
from tests.support.shop_faq import FAQ


class WatchedEmbedder:
    """The local embedder, noting each batch that it is given."""

    def __init__(self, identity="watched"):
        self.identity = identity
        self.batches = []
        self._real = LocalEmbedder(ModelConfig("local"), LocalSettings())

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]

    async def embed(self, texts):
        self.batches.append(list(texts))
        return await self._real.embed(texts)


_store = ExactStore(None)
"""Shared, so that a text is embedded once however many tests use it."""


async def index_of(entries, embedder=None, store=None):
    return await RelevanceSelector().index("test", entries, embedder or WatchedEmbedder(), store or _store)


def faq_entries(signals=0):
    return [Entry(faq.id, faq.answer, faq.signals[:signals]) for faq in FAQ]


async def ranked_ids(index, text, limit=10, **query):
    return [hit.id for hit in await index.rank(Query(text=text, limit=limit, **query))]


def messages(*texts):
    """The customer's and the agent's in turn."""
    return tuple(Message(source="agent" if n % 2 else "customer", text=text) for n, text in enumerate(texts))


def context_after(*texts, **more):
    """The turn that answers the last of `texts`."""
    agent = AgentProfile(id="ada", name="Ada", instructions="Help.")
    return TurnContext(agent=agent, today=date(2027, 1, 4), history=messages(*texts), text=texts[-1], **more)
