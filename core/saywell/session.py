import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from typing import Any, Literal

from attrs import evolve

from saywell.arguments import optional
from saywell.contracts import Change, SessionStore
from saywell.conversion import plain, structure
from saywell.errors import ConflictError, NotFoundError, SaywellError
from saywell.limits import checked_message
from saywell.records import Event, Fragment, Message, ModeChanged, Reply, SessionInfo, Status
from saywell.turn.conductor import Answered, Conductor
from saywell.turn.journal import agent_messages
from saywell.turn.runtime import Runtime

_PATIENCE = 2.0
"""Seconds to wait for another worker before checking that it is still alive."""


class Session:
    """One conversation. Any number of these may stand for the same one, in any number of processes."""

    def __init__(
        self, info: SessionInfo, store: SessionStore, conductor: Conductor, runtime: Callable[[str], Runtime]
    ) -> None:
        self.info = info
        """As of when this object was made, or last changed it."""
        self._store = store
        self._conductor = conductor
        self._runtime = runtime

    @property
    def id(self) -> str:
        return self.info.id

    async def send(self, text: str, *, idempotency_key: str | None = None) -> Reply:
        """Store a customer's message and wait for the whole reply."""
        return await self._reply(*await self._post(text, idempotency_key, streamed=False))

    def stream(self, text: str, *, idempotency_key: str | None = None) -> "ReplyStream":
        """As `send`, but iterate over the result for the reply's text as it is released."""
        return ReplyStream(self._stream(text, idempotency_key))

    async def post(self, text: str, *, idempotency_key: str | None = None, streamed: bool = False) -> Message:
        """Store a customer's message and return at once. The reply comes as events."""
        message, _ = await self._post(text, idempotency_key, streamed=streamed)
        return message

    async def events(self, min_offset: int = 0, *, limit: int | None = None, wait: float = 0) -> list[Event]:
        """Events in order. If there are none yet, wait up to `wait` seconds for one."""
        return list(await self._store.read(self.id, min_offset, limit=limit, wait=wait))

    async def update(self, *, title: str | None = None, metadata: Mapping[str, Any] | None = None) -> None:
        """`metadata` is merged into what the session has. A key given as None is removed."""
        changed = {"title": title, "metadata": plain(metadata)}
        structure(
            plain(self.info) | {k: v for k, v in changed.items() if v is not None}, SessionInfo, "The session"
        )
        await self._store.write(self.id, Change(**changed))
        self.info = await self._store.get_session(self.id)

    async def take_over(self) -> None:
        """Give the session to staff. A reply in progress is dropped, and the agent stays silent."""
        if change := await self._taking_over():
            (event,) = await self._store.write(self.id, change)
            if self._conductor.is_answering(self.id):
                self._wake(event.offset)
        self.info = evolve(self.info, mode="staff")

    async def say(
        self, text: str, *, author: str | None = None, idempotency_key: str | None = None
    ) -> Message:
        """Write as a member of staff, taking the session over. Nothing checks their words."""
        message = _message("staff", text, idempotency_key, author)
        # One write, so that a repeat of the message does not take the session back from the agent.
        change = await self._taking_over(message) or Change(events=(message,))
        stored = await self._store_message(message, change)
        if stored.created_at == message.created_at:
            self.info = evolve(self.info, mode="staff")
            if change.mode and self._conductor.is_answering(self.id):
                self._wake(stored.offset)
        return stored

    async def hand_back(self) -> None:
        """Return the session to the agent, which answers at once if the customer had the last word."""
        if (await self._store.get_session(self.id)).mode == "staff":
            # One write, so that no crash leaves a message waiting. Whoever claims it sees if one is.
            change = Change(events=(ModeChanged(mode="agent"),), mode="agent", awaiting_reply=True)
            (event,) = await self._store.write(self.id, change)
            with suppress(NotFoundError):  # Its agent is declared on another worker, or will be later.
                self._wake(event.offset)
        self.info = evolve(self.info, mode="agent")

    async def _taking_over(self, *events: Event) -> Change | None:
        """None if staff have the session already."""
        if (await self._store.get_session(self.id)).mode == "staff":
            return None
        return Change(events=(ModeChanged(mode="staff"), *events), mode="staff")

    async def _post(self, text: str, key: str | None, *, streamed: bool) -> tuple[Message, Answered | None]:
        self._runtime(self.info.agent_id)  # Refuse a message that no agent here can answer.
        message = _message("customer", text, key)

        async def store_and_wake() -> tuple[Message, Answered | None]:
            change = Change(events=(message,), awaiting_reply=True)
            # A message with a key may be a repeat, which opens no turn.
            claimed = await self._conductor.claim_with(self.info, change) if key is None else None
            stored = claimed if isinstance(claimed, Message) else await self._store_message(message, change)
            answered = self._wake(stored.offset, streamed)
            is_repeat = stored.created_at != message.created_at
            return stored, None if is_repeat else answered

        # A caller that is cancelled must not leave a stored message unanswered.
        return await asyncio.shield(self._conductor.start(store_and_wake()))

    async def _store_message(self, message: Message, change: Change) -> Message:
        *_, stored = await self._store.write(self.id, change)
        if not isinstance(stored, Message) or (stored.source, stored.text) != (message.source, message.text):
            raise ConflictError("That idempotency key was used for another message; give each its own.")
        return stored

    def _wake(self, offset: int, streamed: bool = False) -> Answered:
        return self._conductor.wake(self._runtime(self.info.agent_id), self.info, offset, streamed=streamed)

    async def _reply(self, message: Message, answered: Answered | None) -> Reply:
        if answered and (reply := await answered):
            return reply
        *events, ready = [event async for event in self._follow(message, answered)]
        assert isinstance(ready, Status) and ready.turn_id
        report = await self._conductor.report(ready.turn_id)
        return Reply(messages=agent_messages(events), outcome=ready.outcome, report=report)

    async def _follow(self, message: Message, answered: Answered | None) -> AsyncIterator[Event]:
        """The events of the turn that answers a message, from its start, whichever worker writes them."""
        previous_ready = await self._ready_before(message.offset)
        offset = previous_ready.offset + 1 if previous_ready else 0
        while True:
            events = await self.events(offset, limit=100, wait=_PATIENCE)
            if not events and (answered is None or (answered.done() and answered.result() is None)):
                answered = self._wake(message.offset)
            for event in events:
                yield event
                if isinstance(event, Status):
                    return
                offset = event.offset + 1

    async def _ready_before(self, offset: int) -> Status | None:
        page = 1
        while offset > 0:
            start = max(0, offset - page)
            for event in reversed(await self.events(start, limit=offset - start)):
                if isinstance(event, Status):
                    return event
            offset, page = start, 100
        return None

    async def _stream(self, text: str, key: str | None) -> AsyncIterator[str | Reply]:
        message, answered = await self._post(text, key, streamed=True)
        gap, released = "", 0
        async for event in self._follow(message, answered):
            if isinstance(event, Fragment):
                yield gap + event.text
                gap, released = "", released + len(event.text)
            elif isinstance(event, Message) and event.source == "agent":
                if rest := event.text[released:]:
                    yield gap + rest
                gap, released = "\n\n", 0
        yield await self._reply(message, answered)


def _message(source: Literal["customer", "staff"], text: str, key: object, author: object = None) -> Message:
    """Checked first, since a stored event that cannot be read back would end its session."""
    return Message(
        source=source,
        text=checked_message(text),
        author=optional(author, str, "author"),
        idempotency_key=optional(key, str, "idempotency_key"),
    )


class ReplyStream:
    """The pieces of a reply's text. Joined, they are `reply.text`."""

    def __init__(self, pieces: AsyncIterator[str | Reply]) -> None:
        self._pieces = pieces
        self._reply: Reply | None = None

    def __aiter__(self) -> "ReplyStream":
        return self

    async def __anext__(self) -> str:
        piece = await anext(self._pieces)
        if isinstance(piece, str):
            return piece
        self._reply = piece
        return await anext(self)

    @property
    def reply(self) -> Reply:
        if self._reply is None:
            raise SaywellError("The reply is not complete; read the stream to its end first.")
        return self._reply
