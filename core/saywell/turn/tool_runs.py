"""Running tools. Each call is stored before it starts, and once started is never cancelled by the turn."""

import asyncio
import logging
from typing import Any

from attrs import evolve

from saywell.conversion import plain, storable_fields
from saywell.records import (
    ToolCall,
    ToolContext,
    ToolFeedback,
    ToolFinished,
    ToolResult,
    ToolRun,
    ToolStarted,
    TurnContext,
    compact_json,
    digest,
)
from saywell.tasks import bounded, describe, together
from saywell.turn.desk import Desk
from saywell.turn.journal import Journal
from saywell.turn.sources import references
from saywell.turn.tool_plan import Plan, Runnable

logger = logging.getLogger("saywell")

MAX_RESULT = 500_000


class ToolRunner:
    def __init__(self, journal: Journal, desk: Desk) -> None:
        self._journal = journal
        self._desk = desk
        self._writing = asyncio.Lock()

    async def run(self, plan: Plan, context: TurnContext) -> list[ToolFeedback]:
        # Look-ups run side by side. Once anything changes the world, the writer's order is kept.
        in_order = any(step.tool.consequential for step in plan.to_run)
        batches = [[step] for step in plan.to_run] if in_order else [list(plan.to_run)]
        results: dict[str, ToolFinished] = {}
        with self._journal.uninterrupted():
            for batch in filter(None, batches):
                self._journal.check()
                intents = [await self._intent(step, context) for step in batch]
                await self._journal.write(*intents)
                finished = await together(
                    self._run(s, i, context) for s, i in zip(batch, intents, strict=True)
                )
                results |= zip((step.identity for step in batch), finished, strict=True)
        self._journal.check()

        feedback = []
        for call, step in zip(plan.calls, plan.steps, strict=True):
            if isinstance(step, Runnable):
                step = ToolFeedback(
                    result=results[step.identity], repeated=all(step is not s for s in plan.to_run)
                )
            if step.repeated or step.refusal:
                self._note_not_run(call, step)
            feedback.append(step)
        return feedback

    async def settle_unfinished(self) -> None:
        """Calls that a crash cut short may or may not have taken effect. The writer is told just that."""
        if unfinished := self._journal.unfinished_tools:
            await self._journal.write(*(_finished(intent, status="unknown") for intent in unfinished))

    async def _intent(self, runnable: Runnable, context: TurnContext) -> ToolStarted:
        in_doubt = await self._journal.calls_in_doubt() if runnable.tool.consequential else ()
        new_key = digest(context.session_id, self._journal.next_offset, runnable.identity, length=32)
        key = next((call.idempotency_key for call in in_doubt if runnable.repeats(call)), new_key)
        return ToolStarted(
            name=runnable.tool.name,
            arguments=runnable.plain_arguments,
            idempotency_key=key,
            turn_id=self._desk.report.turn_id,
        )

    async def _run(self, runnable: Runnable, intent: ToolStarted, context: TurnContext) -> ToolFinished:
        tool, started = runnable.tool, self._desk.elapsed
        tool_context = ToolContext(
            agent_id=context.agent.id,
            session_id=context.session_id or "",
            customer=context.customer,
            variables=context.variables,
            idempotency_key=intent.idempotency_key,
        )
        try:
            result = await bounded(tool.run(tool_context, runnable.arguments), tool.timeout)
        except Exception as error:
            logger.error("The tool %s raised %s.", tool.name, describe(error))
            # A lost connection, say, may have come after the change was made.
            finished = _finished(intent, status="unknown" if tool.consequential else "failed")
            problem: str | None = f"{describe(error)}: {error}"
        else:
            finished, problem = _from_result(intent, result)
        self._desk.report.tools.append(
            ToolRun(
                name=tool.name,
                arguments=intent.arguments,
                status=finished.status,
                started=started,
                duration=self._desk.elapsed - started,
                data=finished.data,
                error=problem,
            )
        )
        async with self._writing:
            await self._journal.write_regardless(finished)
        return finished

    def _note_not_run(self, call: ToolCall, feedback: ToolFeedback) -> None:
        self._desk.report.tools.append(
            ToolRun(
                name=call.name,
                arguments=feedback.result.arguments if feedback.result else call.arguments,
                status="repeated" if feedback.repeated else "refused",
                started=self._desk.elapsed,
                error=feedback.refusal,
            )
        )


def _finished(intent: ToolStarted, **outcome: Any) -> ToolFinished:
    return ToolFinished(
        name=intent.name,
        arguments=intent.arguments,
        idempotency_key=intent.idempotency_key,
        turn_id=intent.turn_id,
        **outcome,
    )


def _from_result(intent: ToolStarted, result: ToolResult) -> tuple[ToolFinished, str | None]:
    """The tool has run, so what is wrong with its result must not be told as a failure to act."""
    try:
        finished = _finished(
            intent,
            status="failed" if result.failed else "succeeded",
            data=plain(result.data),
            fields=storable_fields(result.canned_response_fields),
            canned_responses=references(result.canned_responses),
            disclosures=references(result.disclosures),
            hand_off=bool(result.hand_off),
        )
        size = len(finished.data_json) + len(compact_json(plain(finished.fields)))
    except Exception as error:
        logger.error("The result of the tool %s is unusable: %s.", intent.name, describe(error))
        return _finished(intent, status="unknown"), f"Its result is unusable: {error}"
    if size > MAX_RESULT:
        problem = f"The result has {size:,} characters, and the limit is {MAX_RESULT:,}."
        logger.error("The tool %s returned too much. %s", intent.name, problem)
        return evolve(finished, data={"left_out": problem}), problem
    return finished, None
