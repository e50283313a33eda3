"""Has the provider cache the next turn's prefix, when that is not one that was just sent."""

from cachetools import TTLCache

from saywell.contracts import Aftermath

SHORTEST_PROVIDER_CACHE = 300


class CacheWarming:
    def __init__(self) -> None:
        self._warm: TTLCache[str, bool] = TTLCache(4096, SHORTEST_PROVIDER_CACHE)

    async def finalize(self, aftermath: Aftermath) -> None:
        sent = aftermath.prefix_sent
        if sent is None or aftermath.report.outcome != "delivered":
            return
        self._warm[sent] = True
        if (upcoming := aftermath.next_prefix) not in self._warm:
            self._warm[upcoming] = True
            await aftermath.warm_next_prefix()
