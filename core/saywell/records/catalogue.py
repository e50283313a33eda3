"""One version of everything declared on an agent. A turn sees a single version from start to end."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any

from attrs import field, frozen

from saywell.records.context import Term
from saywell.records.responses import CannedResponse, digest
from saywell.records.rules import Retriever, Rule
from saywell.records.sessions import Customer


@frozen(kw_only=True)
class Variable:
    """A value kept for each customer. A stored value comes first, then `load`'s, then the default."""

    name: str
    description: str | None = None
    default: Any = None
    load: Callable[[Customer], Awaitable[Any]] | None = None


@frozen(kw_only=True, eq=False)
class Catalogue:
    responses: Mapping[str, CannedResponse] = field(factory=dict)
    rules: Mapping[str, Rule] = field(factory=dict)
    terms: Mapping[str, Term] = field(factory=dict)
    variables: Mapping[str, Variable] = field(factory=dict)
    retrievers: tuple[Retriever, ...] = ()
    opening_disclosures: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        return digest([response.version for response in self.responses.values()], self.outlines)

    @cached_property
    def outlines(self) -> tuple["RuleOutline", ...]:
        return tuple(
            RuleOutline(rule.id, rule.content, rule.canned_responses, rule.disclosures)
            for rule in self.rules.values()
        )

    @cached_property
    def families(self) -> Mapping[str, list[CannedResponse]]:
        """Each response with its variants, under the id that they share."""
        families = defaultdict(list)
        for response in self.responses.values():
            families[response.family].append(response)
        return dict(families)

    @cached_property
    def governing_rules(self) -> Mapping[str, set[str]]:
        """For each family that is attached to rules, as an example or a disclosure, those rules' ids."""
        governing = defaultdict(set)
        for rule in self.rules.values():
            for response_id in (*rule.canned_responses, *rule.disclosures):
                governing[self.responses[response_id].family].add(rule.id)
        return dict(governing)

    @cached_property
    def glossary(self) -> Mapping[str, str]:
        return {term.name: term.description for term in self.terms.values()}

    def variants(self, response_id: str) -> list[CannedResponse]:
        return self.families[self.responses[response_id].family]

    def archive(self) -> "CatalogueArchive":
        return CatalogueArchive(self.version, tuple(self.responses.values()), self.outlines)


@frozen
class RuleOutline:
    id: str
    content: str
    canned_responses: tuple[str, ...] = ()
    disclosures: tuple[str, ...] = ()


@frozen
class CatalogueArchive:
    """What the store keeps of a catalogue, so that past turns can be explained. It is never served."""

    version: str
    responses: tuple[CannedResponse, ...]
    rules: tuple[RuleOutline, ...]

    def restore(self) -> Catalogue:
        rules = (
            Rule(id=r.id, content=r.content, canned_responses=r.canned_responses, disclosures=r.disclosures)
            for r in self.rules
        )
        return Catalogue(responses={r.id: r for r in self.responses}, rules={r.id: r for r in rules})


@frozen
class Imported:
    """What a catalogue reader found in a file."""

    responses: tuple[CannedResponse, ...]
    notices: tuple[str, ...] = ()
    """What was left out or changed, and why: one sentence each."""
