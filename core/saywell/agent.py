from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, TypeVar

from saywell.arguments import id_of, ids_of, listed, optional
from saywell.authoring import Authoring
from saywell.contracts import Vector
from saywell.conversion import structure
from saywell.errors import ConfigurationError, InvalidInputError, NoModelError
from saywell.handles import RuleHandle
from saywell.limits import check_locale, checked_message
from saywell.prompting import PromptBuilder
from saywell.records import (
    AgentProfile,
    Customer,
    Effort,
    Example,
    History,
    MessageCase,
    OwnPrompt,
    Passage,
    Route,
    TurnReport,
    Verdict,
)
from saywell.session import Session
from saywell.turn.check import reviewer_examples
from saywell.turn.exit_checks import forbidden_in
from saywell.turn.rehearsal import read_history, rehearse
from saywell.turn.review import Panel
from saywell.turn.runtime import Runtime

T = TypeVar("T")
Transcript = Sequence[Mapping[str, Any]]


class Agent(Authoring):
    """Made by `Server.create_agent`. Its catalogue may be changed while it serves."""

    def __init__(self, runtime: Runtime, open_session: Callable[..., Awaitable[Session]]) -> None:
        super().__init__(runtime)
        self._open_session = open_session

    @property
    def id(self) -> str:
        return self.profile.id

    @property
    def profile(self) -> AgentProfile:
        return self._runtime.profile

    async def create_session(
        self,
        customer: Customer | str | None = None,
        *,
        title: str | None = None,
        locale: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Session:
        customer_id = None if customer is None else id_of(customer)
        details = {"title": title, "locale": locale, "metadata": metadata or {}}
        return await self._open_session(agent_id=self.id, customer_id=customer_id, **details)

    async def prepare(self) -> None:
        """Index the catalogue now, so that the first turn does not wait for it. No generation call."""
        runtime, effort = self._runtime, self.profile.effort
        edition = await runtime.edition()
        await edition.archived()
        if edition.catalogue.responses and (effort.ranks_responses or not runtime.has_model):
            await edition.index(Route.EMBED_RESPONSES, effort)
        if runtime.has_model and (not edition.rulebook.is_small or edition.rulebook.standing_candidates):
            await edition.index(Route.EMBED_RULES, effort)

    async def shortlist(self, text: str, *, history: Transcript = (), limit: int = 10) -> list[Example]:
        """The responses that the writer would be shown, best first. No generation call."""
        if structure(limit, int, "`limit`") < 0:
            raise InvalidInputError("`limit` cannot be negative.")
        rehearsal = await rehearse(self._runtime, _followed_by(history, text), limit=limit)
        return list(rehearsal.prepared.brief.examples)

    async def preview(
        self,
        text: str,
        *,
        history: Transcript = (),
        customer: Customer | str | None = None,
        locale: str | None = None,
        today: date | str | None = None,
        matched: Sequence[RuleHandle | str] = (),
        fields: Mapping[str, Any] | None = None,
        draft: str | None = None,
    ) -> TurnReport:
        """A turn's selection, with every fate and no generation call.

        `matched` stands in for the rule verdict and `fields` for tools. With a `draft`, the reviewer's
        shortlist is made too.
        """
        check_locale(locale)
        if isinstance(customer, str):
            customer = await self._runtime.services.store.get_customer(customer)
        rehearsal = await rehearse(
            self._runtime,
            _followed_by(history, text),
            customer=customer,
            locale=locale,
            today=optional(today, date, "today"),
            matched=[self._editor.rule(rule_id).id for rule_id in ids_of(matched, "matched")],
            fields=optional(fields, dict[str, Any], "fields"),
        )
        if (draft := optional(draft, str, "draft")) is not None:
            await reviewer_examples(draft, self._runtime, rehearsal.desk, rehearsal.prepared)
        return rehearsal.report()

    async def response_vectors(self) -> Mapping[str, Mapping[str, Vector]] | None:
        """Each response's text and signals with their vectors, or None if the selector does not give them."""
        runtime, route = self._runtime, Route.EMBED_RESPONSES
        entries = (await runtime.edition()).entries(route)
        return await runtime.services.vectors_of(
            entries, runtime.routes.model(route, self.profile.effort), route
        )

    async def forbidden_in(self, text: str) -> list[str]:
        """The forbidden wording in a text, as the exit would find it."""
        return await forbidden_in(text, self.profile, self._runtime.services.exit_checks)

    def prompt_builder(self, route: Route, effort: Effort) -> PromptBuilder:
        return self._runtime.routes.assembler(route, effort).builder

    async def ask(self, prompt: OwnPrompt, answer: type[T]) -> T:
        """Put a question of your own to a route's model, for an answer in the form of an attrs class."""
        if not self._runtime.has_model:
            raise NoModelError("This agent has no model to ask; give it one in `models`.")
        return await self._runtime.desk(await self._runtime.edition()).ask(prompt, answer)

    async def review(
        self,
        draft: str,
        *,
        history: Transcript = (),
        today: date | str | None = None,
        reviewers: Sequence[str] | None = None,
    ) -> Verdict:
        """Review a draft from anywhere, at any effort."""
        runtime = self._runtime
        panel = runtime.panel if reviewers is None else await Panel.of(reviewers, runtime.services.workshop)
        if panel.judges and not runtime.has_model:
            raise ConfigurationError("This agent has no model to review with; pass reviewers=['grounding'].")
        rehearsal = await rehearse(runtime, read_history(history), today=optional(today, date, "today"))
        prepared, desk = rehearsal.prepared, rehearsal.desk
        case = MessageCase(brief=prepared.brief, passages=(Passage(checked_message(draft)),))
        examples = partial(reviewer_examples, case.draft, runtime, desk, prepared)
        return (await panel.review_message(case, desk, examples, requested=True)).verdict


def _followed_by(history: Transcript, text: str) -> History:
    return read_history([*listed(history, "history"), {"role": "customer", "text": checked_message(text)}])
