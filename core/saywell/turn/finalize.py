"""After `ready`: finalizers and observers, in the background. Nothing here can harm the session."""

import logging
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from saywell.contracts import Models, SessionStore
from saywell.errors import NotFoundError
from saywell.records import (
    Brief,
    Effort,
    ModelCall,
    Route,
    Rule,
    Summary,
    Tool,
    TurnContext,
    TurnReport,
    digest,
)
from saywell.tasks import bounded_unless_built_in, for_logs
from saywell.turn.prepare import tools_of
from saywell.turn.turn import Turn
from saywell.workshop import Made

logger = logging.getLogger("saywell")

FINALIZER_TIMEOUT = 300.0


class FinishedTurn:
    """The `Aftermath` that finalizers are given."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._journal = turn.journal
        unread = turn.journal.unmoderated if turn.desk.moderates(Route.MODERATE_CUSTOMER) else ()
        self._end = unread[0].offset if unread else turn.journal.next_offset
        # The reply's report is final, so later calls go on a sheet of their own.
        self._desk = evolve(turn.desk, report=evolve(turn.report, calls=[], warnings=[], overrides=[]))
        self._offered: set[str] = set()

    async def finalize(self) -> None:
        services = self._turn.runtime.services
        for observer in services.observers:
            await _contained(observer, "observe", self.report)
        for finalizer in services.finalizers:
            await _contained(finalizer, "finalize", self)

    @property
    def report(self) -> TurnReport:
        return self._turn.report

    @property
    def context(self) -> TurnContext:
        """Without what the next turn has added by now, or moderation has yet to read."""
        context = self._turn.context
        if context.history and context.history[-1].offset >= self._end:
            history = tuple(event for event in context.history if event.offset < self._end)
            return evolve(context, history=history, text="", flagged=False, tool_results=())
        return context

    @property
    def working_set(self) -> Sequence[Rule]:
        rules, ids = self._turn.edition.catalogue.rules, self._journal.state.working_set
        self._offered = {id for id in ids if id in rules}
        return [rules[id] for id in ids if id in rules]

    @property
    def models(self) -> Models | None:
        return self._desk if self._turn.runtime.has_model else None

    @property
    def store(self) -> SessionStore:
        return self._turn.runtime.services.store

    @property
    def calls(self) -> Sequence[ModelCall]:
        return [*self.report.calls, *self._desk.report.calls]

    @property
    def prefix_sent(self) -> str | None:
        if (prepared := self._turn.prepared) is None:
            return None
        return self._prefix(prepared.brief.effort, prepared.brief.tools, prepared.brief.context.summary)

    @property
    def next_prefix(self) -> str:
        summary = self._journal.state.summary
        return self._prefix(self._desk.effort, self._next_tools(), summary.text if summary else None)

    async def warm_next_prefix(self) -> None:
        edition = self._turn.edition
        brief = Brief(
            context=self.context,
            effort=self._desk.effort,
            standing_rules=edition.rulebook.standing,
            standing_terms=edition.glossary.standing,
            tools=self._next_tools(),
        )
        await self._desk.warm(brief)

    async def remember(
        self, *, summary: Summary | None = None, working_set: Sequence[Rule] | None = None
    ) -> None:
        kept = None
        if working_set is not None:
            # Only what was dropped is applied, since a later turn may have found more meanwhile.
            dropped = self._offered - {rule.id for rule in working_set}
            kept = tuple(id for id in self._journal.state.working_set if id not in dropped)
        await self._journal.remember(summary, kept)

    def _next_tools(self) -> tuple[Tool, ...]:
        book, prepared = self._turn.edition.rulebook, self._turn.prepared
        near = book.always_near.union(self._journal.state.working_set)
        staying = (
            (rule for rule in prepared.brief.rules if rule.id in near or rule.matcher) if prepared else ()
        )
        return tools_of([*book.standing, *staying])

    def _prefix(self, effort: Effort, tools: Sequence[Tool], summary: str | None) -> str:
        return digest(
            self.report.agent_id, self._turn.edition.version, effort.name, [t.name for t in tools], summary
        )


async def _contained(component: Made[Any], method: str, argument: object) -> None:
    try:
        await bounded_unless_built_in(
            component, getattr(component.value, method)(argument), FINALIZER_TIMEOUT
        )
    except NotFoundError:
        pass  # The session was deleted meanwhile.
    except Exception as error:
        logger.error("The %s failed: %s", component.source, for_logs(error))
