"""From agent.yaml to an agent's catalogue."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import Any

from attrs import Factory, define

import saywell as p
from saywell.plugin import suggest
from saywell.records import Imported
from saywell_plugins.projects.agent_file import (
    AgentFile,
    ObservationEntry,
    PolicyEntry,
    Reference,
    RetrieverEntry,
)
from saywell_plugins.projects.arguments import imported, with_paths
from saywell_plugins.projects.code import ProjectCode
from saywell_plugins.projects.faults import Faults
from saywell_plugins.projects.watching import Watchlist

WrapTool = Callable[[p.Tool], p.Tool]
Rule = PolicyEntry | ObservationEntry


@define(kw_only=True)
class Declaration:
    """One reading of a file into an agent. Use it inside `agent.editing`, which makes it all or nothing."""

    file: AgentFile
    folder: Path
    code: ProjectCode
    watchlist: Watchlist
    wrap_tool: WrapTool | None
    rest_unjudged_rules: bool

    imports: dict[Path, Imported] = Factory(dict)
    resting: list[str] = Factory(list)
    _faults: Faults = Factory(Faults)
    _tools: dict[object, p.Tool] = Factory(dict)
    _response_ids: set[str] = Factory(set)
    _has_every_response: bool = True

    async def apply(self, agent: p.Agent) -> None:
        await self._load_responses(agent)
        await agent.set_opening_disclosures(self._responses(self.file.opening_disclosures))
        await self._add_rules(agent, [*self.file.policies, *self.file.observations])
        await self._attach(self.file.retrievers, agent)
        for term in self.file.terms:
            with self._faults.at(term.place):
                await agent.create_term(term.name, term.description, term.synonyms)
        for variable in self.file.variables:
            with self._faults.at(variable.place):
                await agent.create_variable(
                    variable.name,
                    variable.description,
                    default=variable.default,
                    load=self._import(variable.load),
                )
        self._faults.raise_any()

    async def _load_responses(self, agent: p.Agent) -> None:
        for entry in self.file.responses:
            path = self.watchlist.note(self.folder / entry.path)
            if path in self.imports:
                self._faults.add(entry.place, f"{entry.path} is listed twice; keep one.")
                continue
            try:
                self.imports[path] = await agent.load_responses(path, reader=entry.reader, **entry.options)
            except p.SaywellError as error:
                self._faults.add(
                    "" if path.is_file() and path.name in str(error) else entry.place, str(error)
                )
                self._has_every_response = False
        self._response_ids = {r.id for imported in self.imports.values() for r in imported.responses}

    async def _add_rules(self, agent: p.Agent, rules: list[Rule]) -> None:
        added: list[tuple[Rule, p.RuleHandle]] = []
        places: dict[str, str] = {}
        for rule in rules:
            with self._faults.at(rule.place):
                if rule.id in places:
                    raise p.ConfigurationError(
                        f"The id {rule.id!r} is taken ({places[rule.id]}); choose another."
                    )
                if rule.id:
                    places[rule.id] = rule.place
                added.append((rule, await self._add_rule(agent, rule)))
        broken = places.keys() - {handle.id for _, handle in added}
        for rule, handle in added:
            await self._attach(rule.retrievers, handle)
            await self._relate(rule, handle, broken)

    async def _add_rule(self, agent: p.Agent, rule: Rule) -> p.RuleHandle:
        must_rest = self.rest_unjudged_rules and bool(rule.disclosures) and not rule.matcher
        options: dict[str, Any] = {
            "id": rule.id,
            "signals": rule.signals,
            "weight": rule.weight,
            "matcher": _never if must_rest else self._matcher(rule.matcher),
            "canned_responses": self._responses(rule.canned_responses),
            "canned_response_field_provider": self._import(rule.canned_response_field_provider),
            "disclosures": self._responses(rule.disclosures),
            "trigger_effort": rule.trigger_effort,
            "trigger_message_review": rule.trigger_message_review,
            "trigger_tool_review": rule.trigger_tool_review,
        }
        if isinstance(rule, PolicyEntry):
            tools = [tool for tool in map(self._tool, rule.tools) if tool]
            handle = await agent.create_policy(rule.content, tools=tools, **options)
        else:
            handle = await agent.create_observation(rule.condition, **options)
        if must_rest:
            self.resting.append(handle.id)
        return handle

    async def _relate(self, rule: Rule, handle: p.RuleHandle, broken: Container[str]) -> None:
        for relation in ("prioritize_over", "depend_on", "entail"):
            for other in getattr(rule, relation):
                if other.name not in broken:
                    with self._faults.at(other.place):
                        await getattr(handle, relation)(other.name)

    async def _attach(self, retrievers: Iterable[RetrieverEntry], owner: p.Agent | p.RuleHandle) -> None:
        for entry in retrievers:
            with self._faults.at(entry.place):
                retriever = self.code.resolve(entry.name) if entry.is_import else entry.name
                await owner.attach_retriever(retriever, **with_paths(entry.settings, self.code.folder))

    def _responses(self, references: tuple[Reference, ...]) -> list[str]:
        known = self._response_ids
        for reference in references:
            # An id may well be in a file that failed, whose own fault is the one to hear of.
            if reference.name not in known and self._has_every_response:
                problem = (
                    f"No approved response has the id {reference.name!r}; {suggest(reference.name, known)}"
                )
                self._faults.add(reference.place, problem)
        return [reference.name for reference in references if reference.name in known]

    def _tool(self, reference: Reference) -> p.Tool | None:
        with self._faults.at(reference.place):
            found = self.code.resolve(reference.name)
            if not callable(found):
                raise p.ConfigurationError(f"{reference.name} is not a function, so it cannot be a tool.")
            if found not in self._tools:
                tool = found if isinstance(found, p.Tool) else p.tool(found)
                self._tools[found] = self.wrap_tool(tool) if self.wrap_tool else tool
            return self._tools[found]
        return None

    def _matcher(self, reference: Reference | None) -> Any:
        return p.MATCH_ALWAYS if reference and reference.name == "always" else self._import(reference)

    def _import(self, reference: Reference | None) -> Any:
        return imported(reference, self.code, self._faults)


async def _never(context: p.TurnContext) -> bool:
    """A rule is rested, not deleted: that would free its responses to go out without its disclosure."""
    return False
