from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from attrs import Factory, evolve, frozen

from saywell import Session
from saywell_plugins.http.decoding import number, published
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.routes.customers import GUEST, LOCALE
from saywell_plugins.http.shapes import MODES, SessionMode

PATH = "/sessions/{session_id}"


@frozen(kw_only=True)
class SessionView:
    id: str
    agent_id: str
    creation_utc: datetime
    mode: Annotated[SessionMode, "`manual` while staff have the session."]
    customer_id: Annotated[str, "`guest` if there is none. Empty for a session token."] = ""
    title: str | None = None
    locale: str | None = None
    metadata: Mapping[str, Any] = Factory(dict)
    token: Annotated[str | None, "For the customer's browser."] = None
    consumption_offsets: Annotated[Mapping[str, int], "Always empty."] = Factory(dict)


@frozen(kw_only=True)
class NewSession:
    agent_id: str
    customer_id: str | None = None
    title: str | None = None
    locale: str | None = published(None, pattern=LOCALE)
    metadata: dict[str, Any] | None = None


@frozen(kw_only=True)
class MetadataChange:
    set: Annotated[dict[str, Any] | None, "A key that is set to null is removed."] = None
    unset: list[str] | None = None


@frozen(kw_only=True)
class SessionChange:
    title: str | None = None
    mode: Annotated[SessionMode | None, "`manual` drops a reply in progress; `auto` hands back."] = None
    metadata: MetadataChange | None = None


@frozen(kw_only=True)
class SessionQuery:
    agent_id: str | None = None
    customer_id: str | None = None
    cursor: Annotated[str | None, "The id of the last session of the page before."] = None
    limit: int = number(100, least=1, most=1_000)


@operation("POST", "/sessions", status=201, refusals=[404])
async def create_session(call: Call, body: NewSession) -> SessionView:
    """Start a conversation. Give the answer's `token` to the customer's browser."""
    agent = await call.server.get_agent(body.agent_id)
    customer_id = None if body.customer_id == GUEST else body.customer_id
    session = await agent.create_session(
        customer_id, title=body.title, locale=body.locale, metadata=body.metadata
    )
    call.service.sessions[session.id] = session  # Its first message is about to come.
    return _view(call, session)


@operation("GET", "/sessions", refusals=[404])
async def list_sessions(call: Call, query: SessionQuery) -> list[SessionView]:
    """Newest first."""
    sessions = await call.server.list_sessions(
        agent_id=query.agent_id, customer_id=query.customer_id, after=query.cursor, limit=query.limit
    )
    return [_view(call, session) for session in sessions]


@operation("GET", PATH, audience="session")
async def get_session(call: Call, session_id: str) -> SessionView:
    """A session token is shown only `id`, `agent_id`, `creation_utc` and `mode`."""
    return _view(call, await call.server.get_session(session_id))


@operation("PATCH", PATH)
async def update_session(call: Call, session_id: str, body: SessionChange) -> SessionView:
    """Take the session over, hand it back, or change its title and metadata."""
    session = await call.server.get_session(session_id)
    change = body.metadata or MetadataChange()
    metadata = (change.set or {}) | dict.fromkeys(change.unset or ())
    if body.title is not None or metadata:
        await session.update(title=body.title, metadata=metadata)
    if body.mode:
        await (session.take_over() if body.mode == "manual" else session.hand_back())
    return _view(call, session)


@operation("DELETE", PATH, status=204)
async def delete_session(call: Call, session_id: str) -> None:
    """Remove the session with its events and records."""
    await call.server.delete_session(session_id)


def _view(call: Call, session: Session) -> SessionView:
    info = session.info
    view = SessionView(
        id=info.id, agent_id=info.agent_id, creation_utc=info.created_at, mode=MODES[info.mode]
    )
    if not call.is_operator:
        return view
    return evolve(
        view,
        customer_id=info.customer_id or GUEST,
        title=info.title,
        locale=info.locale,
        metadata=info.metadata,
        token=call.service.keys.token_for(info.id),
    )
