"""Changes to an agent's catalogue. Each is checked as it is made, and turns see only whole versions."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any, TypeVar

from attrs import Factory, asdict, define, evolve

from saywell.errors import ConfigurationError, NotFoundError, suggest
from saywell.graphs import reachable
from saywell.limits import MAX_ID, check_response, check_signals, check_text
from saywell.records import CannedResponse, Catalogue, Retriever, Rule, Term, Variable, digest
from saywell.templates import Templates, template_fault

T = TypeVar("T")
Identified = TypeVar("Identified", CannedResponse, Rule)
_OWN_BATCHES: ContextVar[tuple[asyncio.Event, ...]] = ContextVar("own_batches", default=())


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
        self._base = _Contents()
        self._batch_ended: asyncio.Event | None = None

    @property
    def catalogue(self) -> Catalogue:
        if self._pinned:
            return self._pinned
        if self._snapshot is None:
            contents = self._contents.copies()
            del contents["files"]
            self._snapshot = Catalogue(**contents)
        return self._snapshot

    def keep_as_base(self) -> None:
        """What is there now was declared with the agent itself, and so survives `clear`."""
        self._base = _Contents(**self._contents.copies())

    async def when_free(self) -> "CatalogueEditor":
        """Waits out another task's batch, whose failure would otherwise undo this task's change."""
        while self._batch_ended and self._batch_ended not in _OWN_BATCHES.get():
            await self._batch_ended.wait()
        return self

    @asynccontextmanager
    async def batch(self, *, clear: bool = False) -> AsyncIterator[None]:
        """Changes made inside go live together at the end, or not at all."""
        await self.when_free()
        is_outermost = self._batch_ended is None
        ended = self._batch_ended = self._batch_ended or asyncio.Event()
        own = _OWN_BATCHES.set((*_OWN_BATCHES.get(), ended))
        self._pinned = self.catalogue
        before = _Contents(**self._contents.copies())
        if clear:
            self._contents = _Contents(**self._base.copies())
        try:
            yield
        except BaseException:
            self._contents = before
            raise
        finally:
            _OWN_BATCHES.reset(own)
            if is_outermost:
                self._pinned = self._snapshot = self._batch_ended = None
                ended.set()

    def response(self, response_id: str) -> CannedResponse:
        return _find(self._contents.responses, response_id, "canned response")

    def rule(self, rule_id: str) -> Rule:
        return _find(self._contents.rules, rule_id, "rule")

    def add_response(self, response: CannedResponse) -> CannedResponse:
        return self._add_examined(self._examined(response))

    def replace_response(self, response: CannedResponse) -> CannedResponse:
        return self._put(self._contents.responses, response.id, self._in_its_family(self._examined(response)))

    def remove_response(self, response_id: str) -> None:
        for variant in (r for r in self._contents.responses.values() if r.variant_of == response_id):
            raise ConfigurationError(f"{variant.id!r} is a variant of {response_id!r}; delete that first.")
        self._refuse_if_used({self.response(response_id).id})
        del self._contents.responses[response_id]
        self._snapshot = None

    async def replace_file(self, file: str, responses: Sequence[CannedResponse]) -> list[CannedResponse]:
        """Put a file's responses in place of those that it gave before. Every fault is reported at once."""
        faults: list[str] = []

        def each(
            step: Callable[[CannedResponse], CannedResponse], given: Iterable[CannedResponse]
        ) -> list[CannedResponse]:
            done = []
            for response in given:
                try:
                    done.append(step(response))
                except (ConfigurationError, NotFoundError) as error:
                    faults.append(f"{response.origin or file}: {error}")
            return done

        examined = await asyncio.to_thread(each, self._examined, responses)
        async with self.batch():
            before = set(self._contents.files.get(file, ()))
            self._contents.responses = {k: v for k, v in self._contents.responses.items() if k not in before}
            # Variants go last, so that a row may name one further down.
            added = {
                r.id: r for r in each(self._add_examined, sorted(examined, key=lambda r: bool(r.variant_of)))
            }
            if faults:
                raise ConfigurationError("\n".join(faults))
            self._refuse_if_used(before - added.keys())
            self._contents.files[file] = tuple(added)
            return list(added.values())

    def add_rule(self, rule: Rule) -> Rule:
        self._check_rule(rule)
        rules = self._contents.rules
        named = _named(rule, rules, "rule", rule.content, lambda: (rule.content, len(rules)))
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

    def _examined(self, response: CannedResponse) -> CannedResponse:
        """The part of adding a response that needs no other entry."""
        check_response(response)
        placeholders = self._templates.placeholders(response.template)
        return (
            evolve(response, placeholders=placeholders) if placeholders != response.placeholders else response
        )

    def _in_its_family(self, response: CannedResponse) -> CannedResponse:
        return (
            evolve(response, variant_of=self.response(response.variant_of).family)
            if response.variant_of
            else response
        )

    def _add_examined(self, response: CannedResponse) -> CannedResponse:
        response, responses = self._in_its_family(response), self._contents.responses
        named = _named(
            response, responses, "response", (response.template, response.locale), lambda: response.version
        )
        return self._put(responses, named.id, named)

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


def _named(
    entry: Identified,
    entries: Mapping[str, Identified],
    noun: str,
    content: object,
    whole: Callable[[], object],
) -> Identified:
    """The entry with an id: its own, or one from its content or, if that is taken, from all of it."""
    named = entry if entry.id else evolve(entry, id=f"{noun}-{digest(content, length=8)}")
    if not entry.id and entries.get(named.id, named) != named:
        named = evolve(entry, id=f"{noun}-{digest(whole(), length=8)}")
    check_text(named.id, "An id", MAX_ID)
    if entries.get(named.id, named) != named:
        raise ConfigurationError(f"Another {noun} already has the id {named.id!r}; give this one its own.")
    return named


def response_fault(response: CannedResponse) -> str | None:
    """What is wrong with a response on its own, for a reader to report beside a file's other faults."""
    try:
        check_response(response)
    except ConfigurationError as error:
        return str(error)
    return template_fault(response.template)
