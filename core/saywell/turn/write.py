"""The writer's side of a turn: a prompt that only ever grows, and the drafts written from it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import partial

from attrs import evolve, frozen

from saywell.prompting import Prompt
from saywell.records import (
    AssistantMessage,
    Brief,
    Completion,
    Correction,
    Example,
    ModelCall,
    Offer,
    Query,
    Route,
    Text,
    ToolFeedback,
    ToolOutput,
    Update,
    Verdict,
)
from saywell.tasks import abandon
from saywell.turn.desk import Desk
from saywell.turn.prepare import Prepared
from saywell.turn.sentences import LONGEST_STOP, first_sentence_end

OFFERS = 10


@frozen
class Script:
    """No message in it is rewritten within a turn, so caches and replayed reasoning stay valid."""

    brief: Brief
    prompt: Prompt

    @classmethod
    def begin(cls, desk: Desk, brief: Brief) -> "Script":
        return cls(
            brief,
            desk.build(brief) if desk.writer.writes else Prompt(parts=(Text(brief.context.text or "?"),)),
        )

    def updated(self, desk: Desk, brief: Brief) -> "Script":
        prompt = self.prompt
        if brief.tools != self.brief.tools or brief.effort != self.brief.effort:
            # The prefix follows the tools and the effort's builder, and reasoning is bound to its prefix.
            fresh = desk.build(brief)
            prompt = Prompt(
                fresh.system,
                tuple(evolve(p, replay=None) if isinstance(p, AssistantMessage) else p for p in prompt.parts),
                (
                    *(s for s in fresh.sections if s.in_prefix),
                    *(s for s in prompt.sections if not s.in_prefix),
                ),
            )
        update = desk.build(Update(self.brief, brief))
        return Script(brief, prompt.followed_by(*update.parts, sections=update.sections))

    def corrected(self, desk: Desk, verdict: Verdict, sent: str) -> "Script":
        correction = desk.build(Correction(verdict, self.brief, sent))
        return Script(self.brief, self.prompt.followed_by(*correction.parts, sections=correction.sections))

    def with_tool_results(
        self, desk: Desk, completion: Completion, feedback: Sequence[ToolFeedback]
    ) -> "Script":
        prompt = self.prompt.followed_by(
            AssistantMessage(completion.text, completion.tool_calls, completion.replay)
        )
        for call, answer in zip(completion.tool_calls, feedback, strict=True):
            built = desk.build(answer)
            failed = answer.result is None or answer.result.status != "succeeded"
            output = ToolOutput(call.id, "\n\n".join(part.text for part in built.parts), failed)
            prompt = prompt.followed_by(output, sections=built.sections)
        return Script(self.brief, prompt)


class Drafting:
    """One call to the writer, made when it is started or first read. Nothing leaves it until it is read."""

    def __init__(self, desk: Desk, script: Script, prepared: Prepared, *, streamed: bool) -> None:
        brief = script.brief
        self.script = script
        self.offered: dict[str, Example] = {e.handle: e for e in brief.examples if e.handle}
        self._shelf = prepared.shelf
        self._calls: list[ModelCall] = []
        self._task: asyncio.Task[Completion] | None = None
        self._pieces = asyncio.Queue[str | None]() if streamed and not must_hold(prepared, desk) else None
        search = None if desk.writer.writes else self._search
        request = desk.request(
            Route.REACT, script.prompt, tools=brief.tools, question=brief.context.text, search=search
        )
        on_text = self._pieces.put_nowait if self._pieces else None
        self._generate = partial(desk.generate, request, script.prompt, on_text, self._calls)

    def start(self) -> None:
        """Let it run beside the turn."""
        if self._task is None:
            self._task = asyncio.create_task(self._generate())
            if pieces := self._pieces:
                self._task.add_done_callback(lambda _: pieces.put_nowait(None))

    async def sentences(self) -> AsyncIterator[str]:
        """Each with the white space before it. The last is never among them: it may have been cut short."""
        if self._pieces is None:
            return
        self.start()
        text = ""
        while (piece := await self._pieces.get()) is not None:
            start = max(0, len(text.rstrip()) - LONGEST_STOP)
            text += piece
            while end := first_sentence_end(text, start):
                yield text[:end]
                text, start = text[end:], 0

    async def completion(self) -> Completion:
        return await (self._task or self._generate())

    def close(self) -> None:
        if self._task:
            abandon(self._task)

    def discard(self) -> None:
        self.close()
        for call in self._calls:
            call.status = "discarded"

    async def _search(self, text: str) -> list[Offer]:
        shelf, offers = self._shelf, []
        query = Query(text=text, limit=OFFERS, excluded=shelf.edition.excluded(shelf.circumstances))
        for found in await shelf.rank(query):
            for example in shelf.render(shelf.edition.catalogue.responses[found.id]):
                if example.handle and example.marker:
                    self.offered[example.handle] = example
                    offers.append(Offer(example.marker, found.score, found.similarity))
        return offers


def must_hold(prepared: Prepared, desk: Desk) -> bool:
    """Whether a draft must be whole before any of it may go out."""
    return (
        prepared.ruling.reviews_messages
        or prepared.brief.context.agent.approved_only
        or desk.moderates(Route.MODERATE_AGENT)
        or bool(prepared.owed.faults)
    )
