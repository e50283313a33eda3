"""The responses on hand in one step: scope, then precedence, then relevance."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from attrs import frozen

from saywell.records import (
    CannedResponse,
    Circumstances,
    Effort,
    Example,
    Message,
    Query,
    Reader,
    Route,
    Rule,
    Scored,
    Shortlist,
    Shown,
    Tier,
    ToolFinished,
    TurnContext,
    best_variant,
)
from saywell.templates import Templates
from saywell.turn.edition import Edition
from saywell.turn.fields import Fields

RUNNERS_UP = 10
_LOOKS_LIKE_AN_ID = re.compile(r"[a-z0-9_-]+")


@frozen
class Selection:
    examples: tuple[Example, ...]
    shortlist: Shortlist
    left_out: int
    """How many eligible responses the limit cut."""


@frozen(kw_only=True)
class Shelf:
    edition: Edition
    templates: Templates
    context: TurnContext
    circumstances: Circumstances
    effort: Effort
    matched: Sequence[Rule]
    fields: Fields
    supplied: Sequence[str]
    """Texts or ids from tools and retrievers."""

    async def select(self, reader: Reader, text: str, limit: int, *, ranked: bool) -> Selection:
        responses = self.edition.catalogue.responses
        excluded = self.edition.excluded(self.circumstances)
        examples = list(dict.fromkeys(self._supplied_examples(excluded)))
        taken = {example.id for example in examples if example.id}
        preferred = self._preferred(excluded)
        wanted = limit + len(taken) + RUNNERS_UP
        order: Iterable[tuple[str, float | None]]
        if ranked:
            query = Query(
                text=text,
                limit=wanted,
                purpose=reader,
                earlier=self.context.earlier_messages(4) if reader == "writer" else self._question,
                preferred=frozenset(preferred),
                excluded=excluded,
            )
            order = ((found.id, found.score) for found in await self.rank(query))
        else:
            rest = (id for id in responses if id not in excluded and id not in preferred)
            order = ((id, None) for id in islice(chain(preferred, rest), wanted))

        runners_up, unrenderable = [], []
        count = len(examples)
        for response_id, score in order:
            if response_id in taken:
                continue
            if count >= limit:
                runners_up += [(response_id, round(score, 4))] if score is not None else []
            elif rendered := self.render(
                responses[response_id], "rule" if response_id in preferred else "agent", score
            ):
                examples += rendered
                taken.add(response_id)
                count += 1
            else:
                unrenderable.append(response_id)
        shortlist = Shortlist(
            reader=reader,
            circumstances=self.circumstances,
            limit=limit,
            ranked=ranked,
            shown=tuple(map(_shown, examples)),
            runners_up=tuple(runners_up),
            unrenderable=tuple(unrenderable),
        )
        return Selection(
            tuple(examples), shortlist, len(responses) - len(excluded) - len(taken) - len(unrenderable)
        )

    async def rank(self, query: Query) -> list[Scored]:
        responses = self.edition.catalogue.responses
        if len(query.excluded) == len(responses):
            return []
        ranking = await (await self.edition.index(Route.EMBED_RESPONSES, self.effort)).rank(query)
        # Eligibility and precedence are promises, so they do not rest on the selector.
        eligible = (found for found in ranking if found.id in responses and found.id not in query.excluded)
        return sorted(eligible, key=lambda found: found.id not in query.preferred)

    def render(
        self, response: CannedResponse, tier: Tier = "agent", score: float | None = None
    ) -> list[Example]:
        """One example; one for each call, if calls disagree on a field; or none, if it cannot be filled."""
        if not response.exact:
            text = self.templates.render(response.template, self.fields.values, self.context.locale).text
            return [Example(text=text, response=response, tier=tier, score=score)] if text.strip() else []
        return [
            Example(
                text=text,
                response=response,
                handle=response.handle + suffix,
                call=call,
                tier=tier,
                score=score,
            )
            for text, suffix, call in self._exact_texts(response)
        ]

    def disclosure(self, reference: str, call: ToolFinished | None) -> list[Example] | None:
        """The texts that a disclosure comes to, which are none once it is spent, or None if it has a gap."""
        if reference not in self.edition.catalogue.responses:
            return None if _LOOKS_LIKE_AN_ID.fullmatch(reference) else [Example(text=reference)]
        response = best_variant(self.edition.catalogue.variants(reference), self.circumstances)
        if response is None:
            return None
        if response.once_per_session and response.family in self.circumstances.said:
            return []
        return [
            Example(text=text, response=response) for text, _, _ in self._exact_texts(response, call)
        ] or None

    @property
    def _question(self) -> tuple[Message, ...]:
        return (Message(source="customer", text=self.context.text),) if self.context.text else ()

    def _exact_texts(
        self, response: CannedResponse, call: ToolFinished | None = None
    ) -> Iterator[tuple[str, str, str | None]]:
        needs = (*response.field_dependencies, *response.placeholders)
        choices: list[tuple[Mapping[str, Any], str, str | None]] = [(self.fields.values, "", None)]
        if self.fields.disputed_in(needs):
            choices = [
                (values, f"#{number}", f"{made.name} {made.arguments_json}")
                for number, made, values in self.fields.by_call()
                if call is None or made is call
            ]
        for values, suffix, made_by in choices:
            rendered = self.templates.render(response.template, values, self.context.locale)
            present = all(self.templates.look_up(values, name) is not None for name in needs)
            if present and rendered.complete and rendered.text.strip():
                yield rendered.text, suffix, made_by

    def _preferred(self, excluded: frozenset[str]) -> dict[str, None]:
        variants = self.edition.catalogue.variants
        attached = (
            variant.id for rule in self.matched for id in rule.canned_responses for variant in variants(id)
        )
        return dict.fromkeys(id for id in attached if id not in excluded)

    def _supplied_examples(self, excluded: frozenset[str]) -> Iterator[Example]:
        catalogue = self.edition.catalogue
        for reference in self.supplied:
            if reference in catalogue.responses:
                for variant in catalogue.variants(reference):
                    yield from self.render(variant, "supplied") if variant.id not in excluded else ()
            elif not self.circumstances.exact_only:
                yield Example(text=reference, tier="supplied")


def _shown(example: Example) -> Shown:
    version = example.response.version if example.response else None
    score = None if example.score is None else round(example.score, 4)
    return Shown(id=example.id, version=version, text=example.text, tier=example.tier, score=score)
