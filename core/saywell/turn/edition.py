"""What is worked out once for each version of a catalogue, so that a turn's cost does not grow with it."""

from functools import lru_cache, partial

from attrs import evolve

from saywell.contracts import Index
from saywell.models import Model
from saywell.once import Once
from saywell.records import CannedResponse, Catalogue, Circumstances, Effort, Entry, Route, obstacle
from saywell.services import Routes, Services
from saywell.turn.glossary import Glossary
from saywell.turn.rulebook import Rulebook


class Edition:
    def __init__(self, catalogue: Catalogue, agent_id: str, routes: Routes, services: Services) -> None:
        responses = catalogue.responses.values()
        self.catalogue = catalogue
        self.version = catalogue.version
        self.rulebook = Rulebook(catalogue.rules)
        self.glossary = Glossary(catalogue.terms.values())
        self.archived = Once(lambda: services.store.save_catalogue(catalogue.archive()))
        self.needed_fields: dict[str, set[str]] = {}
        """The fields that responses need, by their first name: `order.total` is under `order`."""
        for name in {name for response in responses for name in response.needs}:
            self.needed_fields.setdefault(name.partition(".")[0], set()).add(name)
        self._agent_id = agent_id
        self._routes = routes
        self._services = services
        self._indexes: dict[tuple[Route, Model], Once[Index]] = {}
        self._excluded = lru_cache(maxsize=256)(self._find_excluded)
        self._conditional = list(filter(self._has_conditions, responses))
        self._gating_rules = frozenset(
            rule_id
            for response in responses
            if response.only_with_policy
            for rule_id in catalogue.governing_rules.get(response.family, ())
        )

    async def index(self, route: Route, effort: Effort) -> Index:
        model = self._routes.model(route, effort)
        if (route, model) not in self._indexes:
            collection = f"{self._agent_id}/{route.partition('.')[2]}"
            build = partial(self._services.index, collection, self.entries(route), model, route)
            self._indexes[route, model] = Once(build)
        return await self._indexes[route, model]()

    def entries(self, route: Route) -> list[Entry]:
        if route is Route.EMBED_RULES:
            return [Entry(rule.id, rule.content, rule.signals) for rule in self.catalogue.rules.values()]
        return [Entry(r.id, r.template, r.signals) for r in self.catalogue.responses.values()]

    def excluded(self, at: Circumstances) -> frozenset[str]:
        """The ids of the responses that are not eligible."""
        return self._excluded(evolve(at, matched=at.matched & self._gating_rules) if at.matched else at)

    def _find_excluded(self, at: Circumstances) -> frozenset[str]:
        responses = self.catalogue.responses.values() if at.exact_only else self._conditional
        return frozenset(response.id for response in responses if obstacle(response, self.catalogue, at))

    def _has_conditions(self, response: CannedResponse) -> bool:
        return bool(
            response.needs
            or response.locale
            or response.valid_from
            or response.valid_until
            or response.only_with_policy
            or response.once_per_session
            or len(self.catalogue.families[response.family]) > 1
        )
