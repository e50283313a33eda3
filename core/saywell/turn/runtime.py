"""An agent as its turns need it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import date
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from attrs import Factory, define

from saywell.conversion import plain
from saywell.editing import CatalogueEditor
from saywell.errors import SaywellError
from saywell.once import Once
from saywell.records import (
    AgentProfile,
    Catalogue,
    Customer,
    GivingUp,
    HandOff,
    Route,
    TurnContext,
    TurnReport,
    Variable,
)
from saywell.services import Routes, Services
from saywell.tasks import bounded, describe, together
from saywell.turn.desk import Desk
from saywell.turn.edition import Edition
from saywell.turn.review import Panel

logger = logging.getLogger("saywell")

OnGivingUp = Callable[[GivingUp], Awaitable[str | HandOff | None]]


@define(kw_only=True, eq=False)
class Runtime:
    profile: AgentProfile
    services: Services
    routes: Routes
    panel: Panel
    editor: CatalogueEditor
    on_giving_up: OnGivingUp | None = None
    _latest: tuple[Catalogue, Once[Edition]] | None = None
    _logged: set[str] = Factory(set)

    @property
    def has_model(self) -> bool:
        return self.routes.model(Route.REACT, self.profile.effort).writes

    async def edition(self) -> Edition:
        catalogue = self.editor.catalogue
        if self._latest is None or self._latest[0] is not catalogue:
            make = partial(asyncio.to_thread, Edition, catalogue, self.profile.id, self.routes, self.services)
            self._latest = (catalogue, Once(make))
        return await self._latest[1]()

    def desk(self, edition: Edition, turn_id: str = "", session_id: str = "") -> Desk:
        report = TurnReport(
            turn_id=turn_id,
            session_id=session_id,
            agent_id=self.profile.id,
            catalogue_version=edition.version,
            effort=self.profile.effort,
        )
        report.catalogue = edition.catalogue
        return Desk(self.routes, self.services.prompts, report, self.profile.effort)

    def context(
        self,
        edition: Edition,
        customer: Customer,
        *,
        session_id: str | None = None,
        locale: str | None = None,
        today: date | None = None,
    ) -> TurnContext:
        """What holds for a whole turn. The variables and the conversation are added later."""
        moment = self.services.clock()
        if self.profile.timezone:
            moment = moment.astimezone(ZoneInfo(self.profile.timezone))
        return TurnContext(
            agent=self.profile,
            today=today or moment.date(),
            session_id=session_id,
            customer=customer,
            locale=locale or customer.locale or self.profile.fallback_locale,
            glossary=edition.catalogue.glossary,
        )

    def warn_once(self, topic: str, warning: str) -> None:
        if topic not in self._logged:
            self._logged.add(topic)
            logger.warning(warning)


async def variable_values(
    catalogue: Catalogue, customer: Customer, stored: Mapping[str, Any]
) -> dict[str, Any]:
    async def value_of(variable: Variable) -> Any:
        if (value := stored.get(variable.name)) is None and variable.load:
            try:
                value = plain(await bounded(variable.load(customer)))
            except Exception as error:
                # Not the default, which might be false of this customer.
                raise SaywellError(
                    f"Loading the variable {variable.name!r} raised {describe(error)}."
                ) from error
        return variable.default if value is None else value

    values = await together(map(value_of, catalogue.variables.values()))
    return {name: value for name, value in zip(catalogue.variables, values, strict=True) if value is not None}
