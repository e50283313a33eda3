"""What `create_policy`, `create_observation` and `create_variable` give back."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve, field, frozen

from saywell.arguments import callback, id_of
from saywell.conversion import plain
from saywell.errors import ConfigurationError
from saywell.records import Customer, Retriever, Rule
from saywell.turn.runtime import Runtime


@frozen
class RuleHandle:
    """A policy or an observation on an agent."""

    id: str
    _runtime: Runtime = field(repr=False)

    @property
    def rule(self) -> Rule:
        return self._runtime.editor.rule(self.id)

    async def prioritize_over(self, *others: "RuleHandle | str") -> None:
        """While this rule is matched, the others are neither matched nor shown."""
        await self._extend("outranks", map(id_of, others))

    async def depend_on(self, *others: "RuleHandle | str") -> None:
        """This rule is matched and shown only while all the others are matched."""
        await self._extend("depends_on", map(id_of, others))

    async def entail(self, *others: "RuleHandle | str") -> None:
        """While this rule is matched, so are the others."""
        await self._extend("entails", map(id_of, others))

    async def attach_retriever(self, retriever: Retriever | str, **settings: Any) -> None:
        """Run a function, or a registered retriever, on turns when this rule is matched."""
        await self._extend("retrievers", [await make_retriever(retriever, settings, self._runtime)])

    async def _extend(self, name: str, more: Iterable[Any]) -> None:
        editor = await self._runtime.editor.when_free()
        present = getattr(self.rule, name)
        changes: dict[str, Any] = {name: (*present, *(item for item in more if item not in present))}
        editor.replace_rule(evolve(self.rule, **changes))


@frozen
class VariableHandle:
    name: str
    _runtime: Runtime = field(repr=False)

    @property
    def id(self) -> str:
        return self.name

    async def set_value(self, customer: Customer | str, value: Any) -> None:
        """Store the customer's value. None removes it."""
        store, agent_id = self._runtime.services.store, self._runtime.profile.id
        await store.set_variable(id_of(customer), agent_id, self.name, plain(value))

    async def get_value(self, customer: Customer | str) -> Any:
        """The customer's stored value, or None."""
        store, agent_id = self._runtime.services.store, self._runtime.profile.id
        return (await store.get_variables(id_of(customer), agent_id)).get(self.name)


async def make_retriever(retriever: Retriever | str, settings: dict[str, Any], runtime: Runtime) -> Retriever:
    if isinstance(retriever, str):
        workshop = runtime.services.workshop
        made: Retriever = (
            await workshop.make(workshop.registry.find("retrievers", retriever), settings)
        ).value
        return made
    if settings:
        raise ConfigurationError("Only a retriever given by name takes settings.")
    return callback(retriever, "A retriever")
