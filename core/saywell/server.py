import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any, Self, Unpack

from saywell import contracts
from saywell.agent import Agent
from saywell.arguments import id_of, optional, refuse_unknown
from saywell.conversion import configured, plain
from saywell.errors import ConfigurationError, NotFoundError, SaywellError, suggest
from saywell.limits import MAX_ID, check_locale, check_text
from saywell.loading import PluginInfo
from saywell.records import Customer, SessionInfo, TurnReport, UsageTotal, now
from saywell.services import Services
from saywell.session import Session
from saywell.startup import AgentOptions, ServerOptions, start_agent, start_services
from saywell.tasks import for_logs
from saywell.turn.conductor import Conductor
from saywell.turn.runtime import Runtime

logger = logging.getLogger("saywell")

CLOSING_GRACE = 30.0
SWEEP_INTERVAL = 2.0
RETENTION_INTERVAL = 3600.0


class Server:
    """Hosts agents. Use it as `async with Server(...) as server`."""

    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        retention: timedelta | None = None,
        **options: Unpack[ServerOptions],
    ) -> None:
        refuse_unknown(options, ServerOptions)
        self.home = Path(home or os.environ.get("SAYWELL_HOME") or ".saywell").expanduser().absolute()
        self._data_dir = None if options.get("store") == "memory" and home is None else self.home
        self._options = options
        self._retention = None if retention is None else _age(retention)
        if retention == timedelta(0):
            raise ConfigurationError(
                "A retention of 0 would delete every session; to keep all, leave it out."
            )
        self._running: tuple[Services, Conductor] | None = None
        self._stack = AsyncExitStack()
        self._runtimes: dict[str, Runtime] = {}
        self._agents: dict[str, Agent] = {}

    async def __aenter__(self) -> Self:
        if self._running:
            raise SaywellError("The server is already open.")
        async with AsyncExitStack() as on_failure:
            on_failure.push_async_callback(self._stack.aclose)
            services = await start_services(self._options, self._data_dir, self._stack)
            self._running = (services, Conductor(services.store))
            if self._retention is not None:
                chore = partial(self.delete_old_sessions, self._retention)
                await self._stack.enter_async_context(_repeating(chore, RETENTION_INTERVAL))
            on_failure.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._stack:
            try:
                await self._conductor.close(CLOSING_GRACE)
            finally:
                self._running, self._runtimes, self._agents = None, {}, {}

    @property
    def agents(self) -> list[Agent]:
        return list(self._agents.values())

    @property
    def plugins(self) -> list[PluginInfo]:
        return self._services.workshop.registry.plugins

    @property
    def default_prompts(self) -> contracts.PromptLibrary:
        return self._services.prompts

    @property
    def turns_in_flight(self) -> int:
        return self._conductor.turns_in_flight

    async def create_agent(self, name: str, instructions: str, **options: Unpack[AgentOptions]) -> Agent:
        runtime = await start_agent(name, instructions, options, self._services)
        if (agent_id := runtime.profile.id) in self._agents:
            raise ConfigurationError(
                f"There is already an agent with the id {agent_id!r}; give this one another id=."
            )
        self._runtimes[agent_id], self._agents[agent_id] = runtime, Agent(runtime, self._open_session)
        return self._agents[agent_id]

    @asynccontextmanager
    async def replacing_agent(
        self, name: str, instructions: str, **options: Unpack[AgentOptions]
    ) -> AsyncIterator[Agent]:
        """Declare an agent inside. On a clean exit it takes the place of any with its id, with no gap."""
        runtime = await start_agent(name, instructions, options, self._services)
        yield (agent := Agent(runtime, self._open_session))
        self._runtimes[agent.id], self._agents[agent.id] = runtime, agent

    async def get_agent(self, agent_id: str) -> Agent:
        return self._agents[self._runtime(agent_id).profile.id]

    async def create_customer(
        self,
        name: str,
        *,
        id: str | None = None,
        locale: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Customer:
        """With the `id` of a customer who is already there, this updates them."""
        check_text(name, "A customer's name", MAX_ID)
        check_locale(locale)
        details = {
            "id": id or token_hex(12),
            "name": name,
            "locale": locale,
            "metadata": plain(metadata or {}),
        }
        customer = configured(details, Customer, "The customer")
        await self._services.store.save_customer(customer)
        return customer

    async def get_customer(self, customer_id: str) -> Customer:
        return await self._services.store.get_customer(customer_id)

    async def erase_customer(self, customer: Customer | str) -> list[str]:
        """Remove a customer and all of their content. Returns their sessions' ids."""
        return self._forget(await self._services.store.erase_customer(id_of(customer)))

    async def get_session(self, session_id: str) -> Session:
        return self._session(await self._services.store.get_session(session_id))

    async def list_sessions(
        self,
        *,
        agent_id: str | None = None,
        customer_id: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> list[Session]:
        """Newest first. `after` is the id of the last session of the page before."""
        store = self._services.store
        found = await store.list_sessions(
            agent_id=agent_id, customer_id=customer_id, after=after, limit=limit
        )
        return [self._session(info) for info in found]

    async def delete_session(self, session: Session | str) -> None:
        await self._services.store.delete_session(id_of(session))
        self._forget([id_of(session)])

    async def delete_old_sessions(self, idle_for: timedelta) -> list[str]:
        """Delete the sessions in which nothing has happened for so long. Returns their ids."""
        return self._forget(await self._services.store.delete_sessions_idle_since(now() - _age(idle_for)))

    async def get_report(self, turn_id: str) -> TurnReport:
        """A past turn, with every fate. Its prompts are there only if it was one of the latest here."""
        return await self._conductor.report(turn_id)

    async def find_records(
        self,
        *,
        session_id: str | None = None,
        response_id: str | None = None,
        version: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> list[TurnReport]:
        """Stored records, newest first: of a session, or of replies that showed or inserted a response."""
        found = await self._services.store.find_records(
            session_id=session_id, response_id=response_id, version=version, after=after, limit=limit
        )
        return list(found)

    async def usage(
        self, *, agent_id: str | None = None, since: date | str | None = None
    ) -> list[UsageTotal]:
        """Tokens and cost by agent, route and model, for turns that have been finalized."""
        first_day = optional(since, date, "since")
        return list(await self._services.store.get_usage(agent_id=agent_id, since=first_day))

    async def idle(self) -> None:
        """Wait until no turn or finalizer is running here."""
        await self._conductor.idle()

    async def resume(self) -> None:
        """Take up turns that a crash left unanswered. Call it once the agents are fully declared."""
        for info in await self._services.store.unanswered():
            if info.agent_id in self._runtimes and not self._conductor.is_answering(info.id):
                self._conductor.wake(self._runtimes[info.agent_id], info)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Index every agent, then keep taking up unanswered turns. Front ends run inside this."""
        for agent in self.agents:
            await agent.prepare()
        async with _repeating(self.resume, SWEEP_INTERVAL):
            yield

    async def serve(self, *, front_end: str | None = None, **options: Any) -> None:
        """Serve the HTTP API and the web console until the process is told to stop."""
        await (await self._services.workshop.choose("front_ends", front_end)).serve(self, options)

    async def app(self, *, front_end: str | None = None, **options: Any) -> Any:
        """The same as an ASGI application, to mount in your own."""
        return (await self._services.workshop.choose("front_ends", front_end)).app(self, options)

    @property
    def _services(self) -> Services:
        return self._opened()[0]

    @property
    def _conductor(self) -> Conductor:
        return self._opened()[1]

    def _opened(self) -> tuple[Services, Conductor]:
        if self._running is None:
            raise SaywellError("The server is not open; use it inside `async with Server(...) as server:`.")
        return self._running

    def _runtime(self, agent_id: str) -> Runtime:
        self._opened()
        if agent_id not in self._runtimes:
            raise NotFoundError(
                f"No agent with the id {agent_id!r} is declared; {suggest(agent_id, self._runtimes)}"
            )
        return self._runtimes[agent_id]

    def _session(self, info: SessionInfo) -> Session:
        return Session(info, self._services.store, self._conductor, self._runtime)

    async def _open_session(self, **details: Any) -> Session:
        check_locale(details["locale"])
        info = configured({**plain(details), "id": token_hex(12)}, SessionInfo, "The session")
        await self._services.store.create_session(info)
        return self._session(info)

    def _forget(self, session_ids: Sequence[str]) -> list[str]:
        self._conductor.forget(session_ids)
        return list(session_ids)


def _age(age: timedelta) -> timedelta:
    if not isinstance(age, timedelta) or age < timedelta(0):
        raise ConfigurationError("An age is a timedelta that is not negative, such as timedelta(days=90).")
    return age


@asynccontextmanager
async def _repeating(chore: Callable[[], Awaitable[object]], interval: float) -> AsyncIterator[None]:
    """Does the chore now, and then at each interval."""

    async def repeat() -> None:
        while True:
            await asyncio.sleep(interval)
            try:
                await chore()
            except Exception as error:
                logger.error("Background upkeep failed, and will be tried again: %s", for_logs(error))

    await chore()
    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
