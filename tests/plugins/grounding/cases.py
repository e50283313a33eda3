"""Short ways to put a draft before the grounding reviewer."""

from datetime import date

from saywell.records import AgentProfile, Brief, Message, MessageCase, Passage, ToolFinished, TurnContext
from saywell_plugins.grounding.reviewer import Grounding

TODAY = date(2027, 3, 3)  # a Wednesday
REVIEWER = Grounding()


def customer(text, **more):
    return Message(source="customer", text=text, **more)


def agent(text):
    return Message(source="agent", text=text)


def tool(data, name="look_up", **arguments):
    return ToolFinished(name=name, arguments=arguments, data=data)


def case(draft, *history, sent="", instructions="", context=None, **brief):
    profile = AgentProfile(id="ada", name="Ada", instructions=instructions)
    turn = TurnContext(agent=profile, today=TODAY, history=history, **(context or {}))
    passages = (Passage(draft),) if isinstance(draft, str) else draft
    return MessageCase(brief=Brief(context=turn, **brief), passages=passages, sent=sent)


async def flagged(*args, **kwargs):
    verdict = await REVIEWER.review(case(*args, **kwargs), None)
    return [violation.quote for violation in verdict.violations]
