"""From a ruling to the writer's brief: fields, the shortlist and what must be disclosed."""

from collections.abc import Iterable

from attrs import evolve, frozen

from saywell.container import Responder
from saywell.conversion import plain
from saywell.records import (
    Brief,
    Circumstances,
    FieldValue,
    Rule,
    Tool,
    TurnContext,
    locale_chain,
)
from saywell.services import Services
from saywell.turn.desk import Desk
from saywell.turn.edition import Edition
from saywell.turn.fields import STD, Fields
from saywell.turn.matching import Ruling
from saywell.turn.owed import Owed, owed
from saywell.turn.shelf import Selection, Shelf
from saywell.turn.sources import Gathered, Sources


@frozen(kw_only=True)
class Prepared:
    ruling: Ruling
    brief: Brief
    shelf: Shelf
    selection: Selection
    owed: Owed

    @property
    def field_values(self) -> list[FieldValue]:
        """For the record: of `std`, only what the responses in view use."""
        fields = self.shelf.fields
        in_view = (*self.brief.examples, *(disclosure.example for disclosure in self.brief.disclosures))
        used = {name for example in in_view if example.response for name in example.response.placeholders}
        found = [
            evolve(field, value=plain(field.value)) for name, field in fields.found.items() if name != STD
        ]
        for name in sorted(name for name in used if name.startswith(f"{STD}.")):
            if (value := self.shelf.templates.look_up(fields.values, name)) is not None:
                found.append(FieldValue(name, plain(value), STD))
        return found

    def looks_like(self, other: "Prepared") -> bool:
        """Whether a writer given either would have the same things in view."""
        mine, theirs = (
            (
                b.effort,
                b.rules,
                b.tools,
                b.disclosures,
                b.retrieved,
                {(e.text, e.note, e.handle) for e in b.examples},
            )
            for b in (self.brief, other.brief)
        )
        return mine == theirs


class Preparer:
    def __init__(self, edition: Edition, services: Services, desk: Desk) -> None:
        self._edition = edition
        self._services = services
        self._has_model = desk.writer.writes
        self._sources = Sources(edition.catalogue, services.field_providers, desk)

    async def prepare(
        self,
        context: TurnContext,
        ruling: Ruling,
        said: Iterable[str] = (),
        sent: str = "",
        limit: int | None = None,
    ) -> Prepared:
        edition, caps = self._edition, self._services.container[Responder]
        gathered = await self._sources.gather(context, ruling.matched)
        shelf = self._shelf(context, ruling, said, gathered)
        ranked = ruling.effort.ranks_responses or not self._has_model
        if limit is None:
            limit = caps.max_canned_responses if ranked else caps.max_unranked_canned_responses
        selection = await shelf.select("writer", context.text, limit, ranked=ranked)
        due = await owed(shelf, ruling, self._services.exit_checks)
        rules = (*edition.rulebook.standing, *ruling.shown)
        brief = Brief(
            context=context,
            effort=ruling.effort,
            standing_rules=edition.rulebook.standing,
            rules=ruling.shown,
            standing_terms=edition.glossary.standing,
            terms=edition.glossary.mentioned_in(_texts_in_view(context, rules, selection)),
            tools=tools_of(rules) if self._has_model and not context.flagged else (),
            examples=selection.examples,
            disclosures=due.disclosures,
            retrieved=gathered.data,
            fields={name: value for name, value in shelf.fields.values.items() if name != STD},
            variable_notes={
                v.name: v.description for v in edition.catalogue.variables.values() if v.description
            },
            sent=sent,
        )
        return Prepared(ruling=ruling, brief=brief, shelf=shelf, selection=selection, owed=due)

    async def owed(self, context: TurnContext, ruling: Ruling, said: Iterable[str]) -> Owed:
        """For a turn that gives up. It needs no model, so it works in any outage."""
        gathered = await self._sources.gather(context, ruling.matched)
        return await owed(self._shelf(context, ruling, said, gathered), ruling, self._services.exit_checks)

    def _shelf(self, context: TurnContext, ruling: Ruling, said: Iterable[str], gathered: Gathered) -> Shelf:
        templates, needed = self._services.templates, self._edition.needed_fields
        fields = Fields.gather(context.tool_results, gathered.retrieved, gathered.provided)
        candidates = (name for root in fields.values for name in needed.get(root, ()))
        circumstances = Circumstances(
            today=context.today,
            locales=locale_chain(context.locale, context.agent.fallback_locale),
            matched=frozenset(rule.id for rule in ruling.matched),
            fields=frozenset(
                name for name in candidates if templates.look_up(fields.values, name) is not None
            ),
            disputed=frozenset(name for root in fields.disputed for name in needed.get(root, ())),
            said=frozenset(said),
            exact_only=context.agent.approved_only,
            ungoverned_only=not self._has_model,
        )
        return Shelf(
            edition=self._edition,
            templates=templates,
            context=context,
            circumstances=circumstances,
            effort=ruling.effort,
            matched=ruling.matched,
            fields=fields,
            supplied=[
                *(text for result in context.tool_results for text in result.canned_responses),
                *gathered.supplied,
            ],
        )


def tools_of(rules: Iterable[Rule]) -> tuple[Tool, ...]:
    by_name = {tool.name: tool for rule in rules for tool in rule.tools}
    return tuple(by_name[name] for name in sorted(by_name))


def _texts_in_view(context: TurnContext, rules: Iterable[Rule], selection: Selection) -> Iterable[str]:
    yield context.text
    yield from (message.text for message in context.earlier_messages(4))
    yield from (result.data_json for result in context.tool_results)
    yield from (rule.content for rule in rules)
    yield from (example.text for example in selection.examples)
