from datetime import date
from typing import Annotated, Literal

from attrs import asdict, frozen

from saywell import Agent, CannedResponse, Effort, Weight
from saywell.records import Rule, Term, UsageTotal
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.paging import Search

PATH = "/agents/{agent_id}"


@frozen(kw_only=True)
class AgentView:
    id: str
    name: str
    description: Annotated[str, "Its instructions."]
    effort: Effort
    message_review: bool
    tool_review: bool
    composition_mode: Annotated[Literal["fluid", "strict_canned"], "`strict_canned` if `approved_only`."]
    message_output_mode: Literal["block"] = "block"


@frozen(kw_only=True)
class ResponseView(CannedResponse):
    version: str


@frozen(kw_only=True)
class RuleView:
    id: str
    content: str
    is_observation: bool
    signals: tuple[str, ...]
    weight: Weight
    has_matcher: bool
    tools: list[str]
    canned_responses: tuple[str, ...]
    disclosures: tuple[str, ...]
    trigger_effort: Effort | None
    trigger_message_review: bool
    trigger_tool_review: bool


@frozen
class ResponsePage:
    items: list[ResponseView]
    total: int


@frozen
class RulePage:
    items: list[RuleView]
    total: int


@frozen
class TermPage:
    items: list[Term]
    total: int


@frozen(kw_only=True)
class UsageQuery:
    agent_id: str | None = None
    since: date | None = None


@operation("GET", "/agents")
async def list_agents(call: Call) -> list[AgentView]:
    """The agents that this worker has declared."""
    return [_view(agent) for agent in call.server.agents]


@operation("GET", PATH)
async def get_agent(call: Call, agent_id: str) -> AgentView:
    """One agent."""
    return _view(await call.server.get_agent(agent_id))


@operation("GET", f"{PATH}/responses")
async def list_responses(call: Call, agent_id: str, query: Search) -> ResponsePage:
    """The agent's canned responses, searched by id, template, note and signals."""
    responses = (await call.server.get_agent(agent_id)).catalogue.responses.values()
    page = query.page(responses, lambda r: (r.id, r.template, r.note, *r.signals), _response_view)
    return ResponsePage(*await page)


@operation("GET", f"{PATH}/rules")
async def list_rules(call: Call, agent_id: str, query: Search) -> RulePage:
    """The agent's policies and observations, searched by id, content and signals."""
    rules = (await call.server.get_agent(agent_id)).catalogue.rules.values()
    return RulePage(*await query.page(rules, lambda rule: (rule.id, rule.content, *rule.signals), _rule_view))


@operation("GET", f"{PATH}/terms")
async def list_terms(call: Call, agent_id: str, query: Search) -> TermPage:
    """The agent's glossary, searched by name, description and synonyms."""
    terms = (await call.server.get_agent(agent_id)).catalogue.terms.values()
    return TermPage(*await query.page(terms, lambda t: (t.name, t.description, *t.synonyms), lambda t: t))


@operation("GET", "/usage")
async def get_usage(call: Call, query: UsageQuery) -> list[UsageTotal]:
    """Tokens and cost by agent, route and model."""
    return await call.server.usage(agent_id=query.agent_id, since=query.since)


def _view(agent: Agent) -> AgentView:
    profile = agent.profile
    return AgentView(
        id=profile.id,
        name=profile.name,
        description=profile.instructions,
        effort=profile.effort,
        message_review=profile.message_review,
        tool_review=profile.tool_review,
        composition_mode="strict_canned" if profile.approved_only else "fluid",
    )


def _response_view(response: CannedResponse) -> ResponseView:
    return ResponseView(**asdict(response), version=response.version)


def _rule_view(rule: Rule) -> RuleView:
    return RuleView(
        id=rule.id,
        content=rule.content,
        is_observation=rule.is_observation,
        signals=rule.signals,
        weight=rule.weight,
        has_matcher=rule.matcher is not None,
        tools=[tool.name for tool in rule.tools],
        canned_responses=rule.canned_responses,
        disclosures=rule.disclosures,
        trigger_effort=rule.trigger_effort,
        trigger_message_review=rule.trigger_message_review,
        trigger_tool_review=rule.trigger_tool_review,
    )
