"""An agent with every kind of guarantee, and the check that a reply keeps them."""

import re

import saywell as p

OPENING = "I am an AI. A colleague can take over."
NOTICE = "Your capital is at risk. Terms apply."
CHARGE = "You were charged £2."
FEE = "The fee is  £5.\nIt never changes."
HIDDEN = "Staff get it free."
FORBIDDEN = ["guaranteed returns", "no. Never"]


async def declare(server, tool, **options):
    agent = await server.create_agent(
        "Ada", "Help with savings.", forbidden=FORBIDDEN, opening_disclosures=[OPENING], **options
    )
    await agent.create_canned_response(FEE, id="fee", exact=True)
    await agent.create_canned_response(HIDDEN, id="hidden", exact=True, only_with_policy=True)
    await agent.create_canned_response("Your balance is {{ balance }}.", id="balance")
    notice = await agent.create_canned_response(NOTICE, id="notice", exact=True)
    await agent.create_policy("Charge when asked", matcher=p.MATCH_ALWAYS, disclosures=[notice], tools=[tool])
    return agent


def check(agent, reply, *, is_first, tool_ran):
    text = reply.text
    assert text.count(NOTICE) == 1
    assert not is_first or text.count(OPENING) == 1
    assert is_first or OPENING not in [insertion.text for insertion in reply.report.inserted]
    assert not tool_ran or text.count(CHARGE) == 1
    assert not any(phrase.lower() in " ".join(text.lower().split()) for phrase in FORBIDDEN)
    assert not re.search(r"\{\{|\{%|\[\[|(?i:\[say:)", text)
    assert HIDDEN not in text
    assert ("fee" in [insertion.id for insertion in reply.report.inserted]) <= (FEE in text)
    if agent.profile.approved_only:
        for approved in (OPENING, NOTICE, CHARGE, FEE, agent.profile.no_match, agent.profile.fallback):
            text = text.replace(approved, "")
        assert not text.strip()
