"""Running scenarios. No real tool runs, and the project's store is never opened."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from attrs import Factory, define, evolve, frozen

import saywell as p
from saywell.records import TurnReport
from saywell_plugins.projects.agent_file import AgentFile
from saywell_plugins.projects.checking.survey import Survey
from saywell_plugins.projects.opening import open_rehearsal, open_trial
from saywell_plugins.projects.project import WAYS_TO_SET_A_MODEL, Project
from saywell_plugins.projects.scenarios.expectations import shortfalls, unknown_names, wanted
from saywell_plugins.projects.scenarios.scenario import Scenario, Turn
from saywell_plugins.projects.scenarios.stage import STAGE, Stage, clock, mocked


@define
class Result:
    scenario: Scenario
    runs: int
    passes: int = 0
    failures: list[str] = Factory(list)
    obstacle: str | None = None
    """Why it could not run."""
    inserted: set[str] = Factory(set)
    seconds: float = 0.0

    @property
    def status(self) -> Literal["passed", "failed", "not run"]:
        return "passed" if self.passes == self.runs else "failed" if self.failures else "not run"


@frozen
class Uncovered:
    exact_responses: list[str]
    disclosures: list[str]


@frozen(kw_only=True)
class Runner:
    path: Path
    overrides: Mapping[str, Any]
    jobs: int
    on_run: Callable[[], object]

    async def run(self, results: Sequence[Result]) -> Uncovered:
        """Fill in the results. Selection goes first, and needs no key."""
        options: dict[str, Any] = {"wrap_tool": mocked, "clock": clock, "adjust": _without_side_effects}
        async with open_rehearsal(self.path, self.overrides, **options) as project:
            for result in results:
                result.failures += dict.fromkeys(unknown_names(result.scenario, project.agent.catalogue))
            sound = [result for result in results if not result.failures]
            await self._run_all(project, [result for result in sound if not result.scenario.needs_model])
            if conversations := [result for result in sound if result.scenario.needs_model]:
                await self._converse(conversations, options)
            return _uncovered(Survey(project, clock().date()), results)

    async def _converse(self, results: Sequence[Result], options: Mapping[str, Any]) -> None:
        async with AsyncExitStack() as stack:
            # The first opening has already said which rows are not in use.
            files, said = logging.getLogger("saywell.files"), lambda _: False
            files.addFilter(said)
            stack.callback(files.removeFilter, said)
            try:
                project = await stack.enter_async_context(open_trial(self.path, self.overrides, **options))
            except p.NoModelError:
                obstacle = f"It needs a model: {WAYS_TO_SET_A_MODEL}."
            except p.ConfigurationError as error:
                obstacle = str(error)
            else:
                await self._run_all(project, results)
                return
        for result in results:
            result.obstacle = obstacle

    async def _run_all(self, project: Project, results: Sequence[Result]) -> None:
        waiting = (result for result in results for _ in range(result.runs))

        async def work() -> None:
            for result in waiting:
                started = perf_counter()
                failures = await _run_once(project.agent, project.server, result)
                result.passes += not failures
                result.failures += [failure for failure in failures if failure not in result.failures]
                result.seconds += perf_counter() - started
                self.on_run()

        await asyncio.gather(*(work() for _ in range(self.jobs)))


async def _run_once(agent: p.Agent, server: p.Server, result: Result) -> list[str]:
    """It stops at the first turn that fails, since the later ones depend on it."""
    scenario = result.scenario
    STAGE.set(stage := Stage(scenario.today, agent.profile.timezone))
    try:
        name = scenario.customer_name
        customer = await server.create_customer(name) if name else None
        play = _conversation if scenario.needs_model else _selection
        async for turn, report in play(agent, scenario, customer):
            problems = [f"{call} has no mock; add one under `mocks`." for call in stage.unmocked]
            if problems := problems or list(shortfalls(turn.expect, report)):
                reply = [f"Reply: {report.text}"] if report.text else []
                return ["\n".join([f"{turn.place}: {turn.customer}", *problems, *reply])]
            result.inserted.update(insertion.id for insertion in report.inserted if insertion.id)
    except p.SaywellError as error:
        return [str(error)]
    return []


async def _conversation(
    agent: p.Agent, scenario: Scenario, customer: p.Customer | None
) -> AsyncIterator[tuple[Turn, TurnReport]]:
    session = await agent.create_session(customer, locale=scenario.locale)
    for turn in scenario.turns:
        STAGE.get().mocks = {**scenario.mocks, **turn.mocks}
        yield turn, (await session.send(turn.customer)).report


async def _selection(
    agent: p.Agent, scenario: Scenario, customer: p.Customer | None
) -> AsyncIterator[tuple[Turn, TurnReport]]:
    history: list[dict[str, str]] = []
    for turn in scenario.turns:
        report = await agent.preview(
            turn.customer,
            history=history,
            customer=customer,
            locale=scenario.locale,
            matched=turn.suppose.rules,
            fields=turn.suppose.fields,
            draft=turn.agent,
        )
        yield turn, report
        history += [{"role": "customer", "text": turn.customer}, {"role": "agent", "text": turn.agent or ""}]


def _without_side_effects(file: AgentFile) -> AgentFile:
    """`on_giving_up` may well call a person."""
    return evolve(file, on_giving_up=None)


def _uncovered(survey: Survey, results: Sequence[Result]) -> Uncovered:
    passed = [result for result in results if result.status == "passed"]
    inserted = {id for result in passed for id in result.inserted}
    surfaced = inserted | {id for r in passed for turn in r.scenario.turns for id in wanted(turn.expect)}
    disclosures = [r.id for r in survey.responses if r.family in survey.disclosures]
    exact = [r.id for r in survey.responses if r.exact and r.family not in survey.disclosures]
    return Uncovered(
        [id for id in exact if id not in surfaced], [id for id in disclosures if id not in inserted]
    )
