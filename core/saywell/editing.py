"""Changes to an agent's catalogue. Each is checked as it is made, and turns see only whole versions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

from attrs import Factory, asdict, define, evolve

from saywell.errors import ConfigurationError, NotFoundError, suggest
from saywell.graphs import reachable
from saywell.limits import MAX_ID, check_locale, check_signals, check_text
from saywell.records import CannedResponse, Catalogue, Retriever, Rule, Term, Variable, digest
from saywell.templates import Templates

T = TypeVar("T")
Identified = TypeVar("Identified", CannedResponse, Rule)

_FIELD = re.compile(r"[^\W\d]\w*(\.[^.{}]+)*")


@define
class _Contents:
    responses: dict[str, CannedResponse] = Factory(dict)
    rules: dict[str, Rule] = Factory(dict)
    terms: dict[str, Term] = Factory(dict)
    variables: dict[str, Variable] = Factory(dict)
    retrievers: tuple[Retriever, ...] = ()
    opening_disclosures: tuple[str, ...] = ()
    files: dict[str, tuple[str, ...]] = Factory(dict)
    """The ids of the responses that each file gave."""

    def copies(self) -> dict[str, Any]:
        return {name: copy(value) for name, value in asdict(self, recurse=False).items()}


class CatalogueEditor:
    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._contents = _Contents()
        self._snapshot: Catalogue | None = None
        self._pinned: Catalogue | None = None
        self._open_batches = 0

    @property
    def catalogue(self) -> Catalogue:
        if self._pinned:
            return self._pinned
        if self._snapshot is None:
            contents = self._contents.copies()
            del contents["files"]
            self._snapshot = Catalogue(**contents)
        return self._snapshot

    @contextmanager
    def batch(self, *, clear: bool = False) -> Iterator[None]:
        """Changes made inside go live together at the end, or not at all."""
        self._pinned = self.catalogue
        self._open_batches += 1
        before = _Contents(**self._contents.copies())
        if clear:
            self._contents = _Contents()
        try:
            yield
        except BaseException:
            self._contents = before
            raise
        finally:
            self._open_batches -= 1
            if not self._open_batches:
                self._pinned = self._snapshot = None

    def response(self, response_id: str) -> CannedResponse:
        return _find(self._contents.responses, response_id, "canned response")

    def rule(self, rule_id: str) -> Rule:
        return _find(self._contents.rules, rule_id, "rule")

    def add_response(self, response: CannedResponse) -> CannedResponse:
        response, responses = self._checked_response(response), self._contents.responses
        named = _named(
            response, responses, "response", (response.template, response.locale), response.version
        )
        return self._put(responses, named.id, named)

    def replace_response(self, response: CannedResponse) -> CannedResponse:
        return self._put(self._contents.responses, response.id, self._checked_response(response))

    def remove_response(self, response_id: str) -> None:
        self._refuse_if_used({self.response(response_id).id})
        del self._contents.responses[response_id]
        self._snapshot = None

    def replace_file(self, file: str, responses: Sequence[CannedResponse]) -> list[CannedResponse]:
        """Put a file's responses in place of those that it gave before. Every fault is reported at once."""
        with self.batch():
            before = set(self._contents.files.get(file, ()))
            self._contents.responses = {k: v for k, v in self._contents.responses.items() if k not in before}
            added, faults = {}, []
            # Variants go last, so that a row may name one further down.
            for response in sorted(responses, key=lambda response: response.variant_of is not None):
                try:
                    named = self.add_response(response)
                    added[named.id] = named
                except (ConfigurationError, NotFoundError) as error:
                    faults.append(f"{response.origin or file}: {error}")
            if faults:
                raise ConfigurationError("\n".join(faults))
            self._refuse_if_used(before - added.keys())
            self._contents.files[file] = tuple(added)
            return list(added.values())

    def add_rule(self, rule: Rule) -> Rule:
        self._check_rule(rule)
        rules = self._contents.rules
        named = _named(rule, rules, "rule", rule.content, (rule.content, len(rules)))
        return self._put(rules, named.id, named)

    def replace_rule(self, rule: Rule) -> None:
        self._check_rule(rule)
        self._put(self._contents.rules, rule.id, rule)

    def remove_rule(self, rule_id: str) -> None:
        rules = self._contents.rules
        if dependent := next((rule for rule in rules.values() if rule_id in rule.depends_on), None):
            raise ConfigurationError(
                f"The rule {dependent.id!r} depends on {rule_id!r}; delete that one first."
            )
        del rules[self.rule(rule_id).id]
        for rule in [rule for rule in rules.values() if rule_id in (*rule.outranks, *rule.entails)]:
            outranks, entails = (
                tuple(i for i in ids if i != rule_id) for ids in (rule.outranks, rule.entails)
            )
            rules[rule.id] = evolve(rule, outranks=outranks, entails=entails)
        self._snapshot = None

    def add_term(self, term: Term) -> None:
        for text in (term.name, term.description, *term.synonyms):
            check_text(text, "A term's name, description or synonym")
        self._put_new(self._contents.terms, term.name, term, "term")

    def add_variable(self, variable: Variable) -> None:
        check_text(variable.name, "A variable's name", MAX_ID)
        self._put_new(self._contents.variables, variable.name, variable, "variable")

    def add_retriever(self, retriever: Retriever) -> None:
        self._contents.retrievers += (retriever,)
        self._snapshot = None

    def set_opening_disclosures(self, response_ids: Iterable[str]) -> None:
        self._contents.opening_disclosures = tuple(self.response(id).id for id in response_ids)
        self._snapshot = None

    def _put(self, entries: dict[str, T], key: str, entry: T) -> T:
        entries[key] = entry
        self._snapshot = None
        return entry

    def _put_new(self, entries: dict[str, T], name: str, entry: T, noun: str) -> None:
        if entries.get(name, entry) != entry:
            raise ConfigurationError(f"There is already a {noun} called {name!r}; choose another name.")
        self._put(entries, name, entry)

    def _checked_response(self, response: CannedResponse) -> CannedResponse:
        check_text(response.template, "A template")
        check_signals(response.signals)
        check_locale(response.locale)
        for name in response.field_dependencies:
            if not _FIELD.fullmatch(name):
                raise ConfigurationError(
                    f"{name!r} is not a field's name; write it like 'eta' or 'order.total'."
                )
        if response.valid_from and response.valid_until and response.valid_from > response.valid_until:
            raise ConfigurationError("valid_from is after valid_until, so the response could never be used.")
        if response.variant_of:
            response = evolve(response, variant_of=self.response(response.variant_of).family)
        return evolve(response, placeholders=self._templates.placeholders(response.template))

    def _check_rule(self, rule: Rule) -> None:
        check_text(rule.content, "A rule's text")
        check_signals(rule.signals)
        for response_id in (*rule.canned_responses, *rule.disclosures):
            self.response(response_id)
        if rule.id in [self.rule(other).id for other in (*rule.outranks, *rule.depends_on, *rule.entails)]:
            raise ConfigurationError(f"The rule {rule.id!r} cannot be related to itself.")
        if rule.id in reachable(rule.outranks, lambda id: self.rule(id).outranks):
            raise ConfigurationError(
                f"That priority would make {rule.id!r} outrank itself; remove one in the circle."
            )
        if rule.tools:
            tools = {
                t.name: t
                for other in self._contents.rules.values()
                if other.id != rule.id
                for t in other.tools
            }
            for tool in rule.tools:
                known = tools.setdefault(tool.name, tool)
                if (known.function or known, known.consequential) != (
                    tool.function or tool,
                    tool.consequential,
                ):
                    raise ConfigurationError(
                        f"Two different tools are called {tool.name!r}; rename one with name=."
                    )

    def _refuse_if_used(self, response_ids: set[str]) -> None:
        uses = [
            (f"the rule {r.id!r}", (*r.canned_responses, *r.disclosures))
            for r in self._contents.rules.values()
        ]
        for user, used in [*uses, ("the agent's opening disclosures", self._contents.opening_disclosures)]:
            for response_id in response_ids.intersection(used):
                raise ConfigurationError(
                    f"The response {response_id!r} is used by {user}; change that first."
                )


def _find(entries: Mapping[str, T], entry_id: str, noun: str) -> T:
    if entry_id not in entries:
        raise NotFoundError(f"This agent has no {noun} {entry_id!r}; {suggest(entry_id, entries)}")
    return entries[entry_id]


def _named(entry: Identified, entries: Mapping[str, Identified], noun: str, *seeds: object) -> Identified:
    """The entry with an id: its own, or else one from the first seed that is free or gave this same entry."""
    for entry_id in [entry.id] if entry.id else (f"{noun}-{digest(seed, length=8)}" for seed in seeds):
        check_text(entry_id, "An id", MAX_ID)
        named = evolve(entry, id=entry_id)
        if entries.get(entry_id, named) == named:
            return named
    raise ConfigurationError(f"Another {noun} already has the id {entry_id!r}; give this one its own.")
