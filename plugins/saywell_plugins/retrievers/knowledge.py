"""The passages of a folder of documents that bear on what the customer has written."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from typing import Self

from attrs import field, frozen, validators

from saywell import ConfigurationError
from saywell.contracts import Index
from saywell.plugin import Setup
from saywell.records import Query, RetrieverResult, TurnContext
from saywell_plugins.retrievers.folder import Folder
from saywell_plugins.retrievers.passages import Passage

FILES_PER_SECOND = 100
"""A smaller folder is checked for changes on every turn, and a larger one at about this rate."""


@frozen(kw_only=True)
class KnowledgeSettings:
    folder: Path
    limit: int = field(default=3, validator=validators.ge(1))
    """The most passages for one turn."""
    min_relevance: float = 0.3


@frozen
class _Edition:
    documents: tuple[list[Passage], ...]
    passages: Mapping[str, Passage]
    index: Index


class Knowledge:
    def __init__(self, setup: Setup[KnowledgeSettings]) -> None:
        self._settings, self._index = setup.settings, setup.index
        root = setup.settings.folder.expanduser().absolute()
        if not root.is_dir():
            raise ConfigurationError(f"There is no folder {root}: give one of Markdown and text files.")
        self._collection = f"knowledge:{setup.settings.folder.as_posix()}"
        self._folder = Folder(root)
        self._edition: _Edition | None = None
        self._updating = asyncio.Lock()
        self._next_check = 0.0

    async def __aenter__(self) -> Self:
        await self._latest()
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    async def __call__(self, context: TurnContext) -> RetrieverResult | None:
        edition = await self._latest()
        earlier = context.earlier_messages(4)
        query = Query(text=context.text, earlier=earlier, limit=self._settings.limit, purpose="passages")
        # The score counts the conversation too, and so lets a follow-up ("how long does that take?") through.
        found = [
            edition.passages[hit.id]
            for hit in await edition.index.rank(query)
            if max(hit.similarity, hit.score if earlier else 0) >= self._settings.min_relevance
        ]
        data = [{"source": " > ".join((p.source, *p.headings)), "text": p.text} for p in found]
        return RetrieverResult(data) if data else None

    async def _latest(self) -> _Edition:
        if self._edition and (self._updating.locked() or monotonic() < self._next_check):
            return self._edition
        async with self._updating:
            documents = await asyncio.to_thread(self._folder.read)
            if not self._edition or documents != self._edition.documents:
                passages = await asyncio.to_thread(_by_id, documents)
                index = await self._index(self._collection, [passage.entry for passage in passages.values()])
                self._edition = _Edition(documents, passages, index)
            self._next_check = monotonic() + len(self._folder) // FILES_PER_SECOND
            return self._edition


def _by_id(documents: tuple[list[Passage], ...]) -> dict[str, Passage]:
    return {passage.entry.id: passage for document in documents for passage in document}
