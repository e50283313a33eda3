import asyncio
from typing import Literal

from attrs import frozen

from saywell import Server, StoreError
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.refusals import Refusal

PATIENCE = 2.0


@frozen
class Health:
    status: Literal["ok"] = "ok"


@operation("GET", "/health", audience="anyone", refusals=[503])
async def get_health(call: Call) -> Health:
    """Whether this worker can read its store. Anyone may ask, so the store is asked once a second at most."""
    recent = call.service.health_check
    if (check := recent.get(None)) is None:
        check = recent[None] = asyncio.create_task(_store_answers(call.server))
    if not await asyncio.shield(check):
        raise Refusal(503)
    return Health()


async def _store_answers(server: Server) -> bool:
    try:
        await asyncio.wait_for(server.list_sessions(limit=1), PATIENCE)
    except (StoreError, TimeoutError):
        return False
    return True
