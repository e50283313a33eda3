from typing import Annotated, Any, Literal, get_args

from attrs import frozen
from starlette.responses import Response

from saywell import NotFoundError, Session
from saywell.plugin import suggest
from saywell.records import Event
from saywell_plugins.http.decoding import NOT_BLANK, number, published
from saywell_plugins.http.feed import EventStream, Feed, LongPoll
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.refusals import Refusal
from saywell_plugins.http.shapes import FOR_CUSTOMERS, EventView, Kind, Participant, Source, event_view

PATH = "/sessions/{session_id}/events"
KINDS: tuple[str, ...] = get_args(Kind)
MAX_KEY = 200
_ANY_KIND = f"({'|'.join(KINDS)}|custom)"


@frozen(kw_only=True)
class NewMessage:
    message: str = published(pattern=NOT_BLANK)
    kind: Literal["message"] = "message"
    source: Annotated[Literal["customer", "human_agent"], "`human_agent` takes the session over."] = (
        "customer"
    )
    participant: Annotated[Participant | None, "The member of staff who wrote it."] = None
    stream: Annotated[bool, "Release the reply in fragments, as far as the checks allow."] = False


@frozen(kw_only=True)
class EventQuery:
    min_offset: int = number(0)
    wait_for_data: Annotated[float, "Seconds to wait for an event. The server may cut it short."] = number(30)
    limit: int = number(1_000, least=1, most=1_000)
    kinds: Annotated[str | None, "Separated by commas. By default, all but `fragment`."] = published(
        None, pattern=f"^({_ANY_KIND}(,{_ANY_KIND})*)?$"
    )
    fragments: Annotated[bool, "Add `fragment` to the kinds."] = False
    source: Source | None = None
    trace_id: Annotated[str | None, "Only the events of this turn."] = None
    sse: Annotated[bool, "Answer with server-sent events, until none has come for `wait_for_data`."] = False

    def wanted_kinds(self) -> set[str]:
        kinds = set(self.kinds.split(",")) if self.kinds else set(KINDS) - {"fragment"}
        if unknown := kinds - {*KINDS, "custom"}:  # Parlant has `custom`, so its clients may ask for it.
            raise Refusal(422, f"`kinds` has an unknown kind; {suggest(min(unknown)[:50], KINDS)}")
        return kinds | {"fragment"} if self.fragments else kinds


@operation(
    "POST",
    PATH,
    audience="session",
    status=201,
    refusals=[409],
    headers={"Idempotency-Key": {"type": "string", "maxLength": MAX_KEY}},
)
async def post_message(call: Call, session_id: str, body: NewMessage) -> EventView:
    """Store a message. Once this has answered it survives a crash, and the reply will come as events."""
    service, key = call.service, call.request.headers.get("idempotency-key") or None
    if not call.is_operator:
        if body.source != "customer":
            raise Refusal(403, "A session token can post only as the customer.")
        await service.messages.spend(session_id)
    if len(body.message) > service.options.max_message:
        raise Refusal(413, f"A message may have {service.options.max_message:,} characters; shorten it.")
    if key and len(key) > MAX_KEY:
        raise Refusal(422, f"An idempotency key may have {MAX_KEY} characters; shorten it.")

    session = await service.session(session_id)
    if body.source == "customer":
        with service.turns.taken(besides=call.server.turns_in_flight):
            stored = await session.post(body.message, idempotency_key=key, streamed=body.stream)
    else:
        author = body.participant.display_name if body.participant else None
        stored = await session.say(body.message, author=author, idempotency_key=key)
    return event_view(stored, session_id, await _agent_name(call, session))


def _event_content() -> dict[str, Any]:
    events = {"type": "array", "items": {"$ref": "#/components/schemas/Event"}}
    return {"application/json": events, "text/event-stream": {}}


@operation(
    "GET",
    PATH,
    audience="session",
    headers={"Last-Event-ID": {"type": "string", "pattern": "^[0-9]{0,15}$"}},
    content=_event_content,
)
async def list_events(call: Call, session_id: str, query: EventQuery) -> Response:
    """Events in order, from `min_offset` or after `Last-Event-ID`. A wait that runs out gives `[]`."""
    service, headers = call.service, call.request.headers
    as_stream = query.sse or headers.get("accept", "").startswith("text/event-stream")
    # A stream's status goes out before its first read, so the store must be asked now.
    session = await (call.server.get_session if as_stream else service.session)(session_id)
    kinds = query.wanted_kinds() if call.is_operator else query.wanted_kinds() & FOR_CUSTOMERS
    agent_name = await _agent_name(call, session)

    def show(event: Event) -> EventView | None:
        view = event_view(event, session_id, agent_name)
        is_wanted = query.source in (None, view.source) and query.trace_id in (None, view.trace_id)
        return view if is_wanted and view.kind in kinds else None

    feed = Feed(
        session=session,
        show=show,
        offset=max(query.min_offset, _offset_after(headers.get("last-event-id"))),
        limit=query.limit,
        wait=min(query.wait_for_data, service.options.max_wait),
        waits=service.waits,
    )
    return (EventStream if as_stream else LongPoll)(call, feed)


def _offset_after(last_event_id: str | None) -> int:
    if not last_event_id:
        return 0
    if not (last_event_id.isdecimal() and len(last_event_id) <= 15):
        raise Refusal(422, "`Last-Event-ID` must be the offset of an event.")
    return int(last_event_id) + 1


async def _agent_name(call: Call, session: Session) -> str:
    try:
        return (await call.server.get_agent(session.info.agent_id)).profile.name
    except NotFoundError:  # Its sessions can still be read.
        return "Agent"
