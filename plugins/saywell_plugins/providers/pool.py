from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from httpx2 import AsyncClient


class Pool:
    """The connections of one server's models on one SDK, so that a reviewer reuses the writer's."""

    def __init__(self) -> None:
        self._client: AsyncClient | None = None
        self._users = 0

    def join(self, connect: Callable[[], "AsyncClient"]) -> "AsyncClient":
        self._client = self._client or connect()
        self._users += 1
        return self._client

    async def leave(self) -> None:
        self._users -= 1
        if self._client and not self._users:
            client, self._client = self._client, None
            await client.aclose()
