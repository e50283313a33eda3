"""Searching what is held in memory, a page at a time."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

from attrs import frozen

from saywell_plugins.http.decoding import number, published

T = TypeVar("T")
V = TypeVar("V")


@frozen(kw_only=True)
class Search:
    q: Annotated[str, "Words that must all be there, in any case."] = published("", maxLength=1_000)
    offset: int = number(0)
    limit: int = number(100, least=1, most=1_000)

    def __attrs_post_init__(self) -> None:
        if len(self.q) > 1_000:
            raise ValueError("`q` may have 1,000 characters")

    async def page(
        self, items: Iterable[T], texts: Callable[[T], Iterable[str | None]], view: Callable[[T], V]
    ) -> tuple[list[V], int]:
        """The page, and how many were found in all. A large catalogue must not hold up the event loop."""
        words = set(self.q.casefold().split())

        def has_the_words(item: T) -> bool:
            text = "\n".join(filter(None, texts(item))).casefold()
            return all(word in text for word in words)

        def search() -> tuple[list[V], int]:
            found = list(filter(has_the_words, items) if words else items)
            return [view(item) for item in found[self.offset : self.offset + self.limit]], len(found)

        return await asyncio.to_thread(search)
