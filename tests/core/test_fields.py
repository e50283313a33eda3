import asyncio
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest

import saywell as p
from saywell.records import UserMessage
from saywell.templates import Templates
from saywell.testing import ScriptedModel, call, match
from tests.support.agents import ask, plugin, ran, recording_tool, shown


def with_fields(**fields):
    return p.ToolResult({"ok": True}, canned_response_fields=fields)


def text_of(reply, id):
    return next(example.text for example in reply.report.shortlist().shown if example.id == id)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ name }} owes {{ amount }}", "Jo owes {{ amount }}"),
        ("{{order.id}} {{ order.lines[0].sku }}", "{{order.id}} {{ order.lines[0].sku }}"),
        ("{{ amount | round(2) }} {{ gone|upper }} {{ gone | join(', ') }}", None),
        ("{{ nothing }} {{ order.empty }} {{ [gone] }} {{ name.upper }}", None),
        ("{{ gone.deep | default('there') }} {{ gone or 'you' }}", "there you"),
        ("{% if gone %}A{% else %}B{% endif %} {{ order.items }}", "B 2"),
        ("{% for n in [1, 2] %}{{ loop.index }}{{ gone }} {% endfor %}", "1{{ gone }} 2{{ gone }} "),
        ("{% raw %}{{ name }}{% endraw %} a  {{- name -}}  b\r\n", "{{ name }} aJob\r\n"),
        ("{{ name.__class__.__mro__ }} {{ 'x' * 10 ** 9 }} {{ order.clear() }}", None),
    ],
)
def test_what_cannot_be_filled_stays_as_written(template, expected):
    fields = {"name": "Jo", "nothing": None, "order": {"empty": None, "items": 2}}
    assert Templates({}).render(template, fields, None).text == (expected or template)


@pytest.mark.parametrize(
    ("template", "needed"),
    [
        ("{{ a }} {{ b.c['d'] | upper }} {{ e.upper() }}", ("a", "b.c.d", "e")),
        ("{{ a | default('x') }} {{ b or 'y' }} {{ c | default(d) }}", ("d",)),
        ("{% if overdrawn %}Owing{% else %}In credit{% endif %}", ("overdrawn",)),
        ("{% if fee is defined %}{{ fee.amount }}{% endif %}", ()),
        ("{% for line in lines %}{{ line.name }} {{ loop.index }}{% endfor %}", ("lines",)),
    ],
)
def test_placeholders_without_a_default_are_found(template, needed):
    assert Templates({}).placeholders(template) == needed


async def test_the_std_bundle(open_server):
    server = await open_server(model := ScriptedModel(["Hi."] * 2))
    agent = await server.create_agent("Ada", "Help.")
    customer = await server.create_customer("Jo")
    await agent.create_term("APR", "the yearly cost of borrowing", ["interest rate"])
    tier = await agent.create_variable("tier", "Loyalty level", default="basic")
    await tier.set_value(customer, "gold")
    template = (
        "{{ std.customer.name }}, {{ std.agent.name }}, {{ std.variables.tier }}, {{ std.glossary.APR }}"
    )
    await agent.create_canned_response(template, id="all")
    assert (
        text_of(await ask(agent, customer=customer), "all") == "Jo, Ada, gold, the yearly cost of borrowing"
    )
    assert text_of(await ask(agent), "all").startswith("{{ std.customer.name }}, Ada, basic")
    for part in ("APR / interest rate: the yearly cost", 'tier (Loyalty level): "gold"', '"Jo"'):
        assert part in model.requests[0].text


async def test_a_variable_can_be_loaded_and_a_failure_to_load_it_fails_the_turn(open_server):
    async def load(customer):
        return {"Jo": "gold"}[customer.name]

    server = await open_server(model := ScriptedModel(["Hi."]))
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_variable("tier", load=load, default="basic")
    await ask(agent, customer=await server.create_customer("Jo"))
    assert 'tier: "gold"' in model.requests[0].text
    assert (await ask(agent)).outcome == "failed"


async def test_of_a_large_glossary_only_the_mentioned_terms_are_shown(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."]))
    for number in range(30):
        await agent.create_term(f"term{number}", f"meaning{number}.", [f"other {number} name"])
    await ask(agent, "What are TERM3s, and Other 17 Name?")
    assert [n for n in range(30) if f"meaning{n}." in model.requests[0].text] == [3, 17]


async def test_std_comes_first_then_tools_then_retrievers_then_providers(open_agent):
    async def retriever():
        return p.RetrieverResult(canned_response_fields={"a": "retriever", "b": "retriever"})

    async def policy_provider(context):
        return {"a": "policy", "b": "policy", "c": "policy", "std": {"agent": {"name": "Eve"}}}

    async def plugin_provider(context):
        return dict.fromkeys("abcd", "plugin")

    tool = recording_tool(result=with_fields(a="tool", std={"agent": {"name": "Eve"}}))
    server = {"plugins": [plugin("field_providers", "mine", plugin_provider)]}
    agent = await open_agent(ScriptedModel([call(tool), "Hi."]), server=server)
    await agent.attach_retriever(retriever)
    await agent.create_policy(
        "Always",
        matcher=p.MATCH_ALWAYS,
        tools=[tool],
        canned_response_field_provider=policy_provider,
        id="rule",
    )
    await agent.create_canned_response("{{ std.agent.name }} {{ a }} {{ b }} {{ c }} {{ d }}", id="all")
    reply = await ask(agent)
    assert text_of(reply, "all") == "Ada tool retriever policy plugin"
    sources = {field.name: field.source for field in reply.report.fields}
    assert [sources[name] for name in ("a", "c", "d", "std.agent.name")] == [
        "tool look_up",
        "provider of rule",
        "mine",
        "std",
    ]


async def test_a_policys_provider_and_retriever_run_at_turn_time_only_when_it_matches(open_agent):
    runs = []

    async def provider(context):
        runs.append(("provider", context.text))
        return {"fee": 5}

    async def retriever(context):
        runs.append(("retriever", context.text))

    tool = recording_tool()
    agent = await open_agent(
        ScriptedModel(["No.", call(tool), "Yes."], matches=[match(), match("fees"), match("fees")])
    )
    policy = await agent.create_policy(
        "Fees", id="fees", canned_response_field_provider=provider, tools=[tool]
    )
    await policy.attach_retriever(retriever)
    await agent.create_canned_response("It is {{ fee }}.", id="fee", field_dependencies=["fee"])
    assert (shown(await ask(agent, "one")), shown(await ask(agent, "two"))) == ([], ["fee"])
    assert sorted(runs) == [("provider", "two"), ("provider", "two"), ("retriever", "two")]


async def test_a_provider_that_fails_leaves_its_fields_absent(open_agent):
    async def provider():
        raise RuntimeError("down")

    agent = await open_agent(ScriptedModel(["Hi."]))
    await agent.create_policy("Fees", matcher=p.MATCH_ALWAYS, canned_response_field_provider=provider)
    await agent.create_canned_response("It is {{ fee }}.", field_dependencies=["fee"])
    reply = await ask(agent)
    assert (reply.outcome, shown(reply)) == ("delivered", [])
    assert "RuntimeError" in reply.report.warnings[0]


@pytest.mark.parametrize(("value", "present"), [(0, True), ("", True), (False, True), (None, False)])
async def test_presence_is_all_that_is_checked_for_both_readers(open_agent, value, present):
    tool = recording_tool(result=with_fields(order={"fee": value}))
    agent = await open_agent(ScriptedModel([call(tool), "Hi."]), message_review=True)
    await agent.create_policy("Look", tools=[tool])
    await agent.create_canned_response("About the fee.", id="fee", field_dependencies=["order.fee"])
    reply = await ask(agent)
    assert shown(reply) == shown(reply, "reviewer") == (["fee"] if present else [])


async def test_a_tools_field_makes_a_response_eligible_in_that_turn_only_and_is_appended(open_agent):
    tool = recording_tool(result=with_fields(eta="Friday"))
    agent = await open_agent(model := ScriptedModel([call(tool), "Soon.", "Bye."]))
    await agent.create_policy("Look", tools=[tool])
    await agent.create_canned_response("Due {{ eta }}.", id="eta", field_dependencies=["eta"])
    await agent.create_canned_response("Anything else?")
    session = await agent.create_session()
    await session.send("Where is it?")
    before, after = model.requests
    assert "Due" not in before.text
    assert (after.system, after.messages[: len(before.messages)]) == (before.system, before.messages)
    assert isinstance(after.messages[-1], UserMessage)
    assert [part.text for part in after.messages[-1].parts][1:] == ["<example>Due Friday.</example>"]
    assert (await session.send("Thanks")).report.fate("eta").because == ("eta",)


async def test_a_field_on_which_calls_disagree_is_absent_and_no_provider_stands_in(open_agent):
    async def provider():
        return {"amount": "stale"}

    tool = recording_tool(result=lambda item: with_fields(amount=item, shop="Acme"))
    script = [call(tool, item="5"), call(tool, item="7"), "Hi."]
    agent = await open_agent(model := ScriptedModel(script))
    await agent.create_policy(
        "Look", tools=[tool], matcher=p.MATCH_ALWAYS, canned_response_field_provider=provider
    )
    await agent.create_canned_response("You paid {{ amount }}.", id="paid", field_dependencies=["amount"])
    await agent.create_canned_response("From {{ shop }}.", id="shop", field_dependencies=["shop"])
    assert shown(await ask(agent)) == ["shop"]
    assert model.requests[-1].text.endswith("No longer use these:\n- You paid 5.")


async def test_the_writer_can_name_the_call_and_one_orders_amount_never_describes_another(open_agent):
    orders = {"A": {"order": "A", "amount": 5}, "B": {"order": "B", "amount": 7}, "C": {"order": "C"}}
    tool = recording_tool(result=lambda item: with_fields(**orders[item]))
    calls = call(tool, item="A") + call(tool, item="B") + call(tool, item="C")
    script = [calls, "[[say:paid]]", "[[say:paid#3]]", "[[say:paid#2]] [[say:paid#1]]"]
    agent = await open_agent(ScriptedModel(script))
    await agent.create_policy("Look", tools=[tool])
    await agent.create_canned_response("{{ order }} cost {{ amount }}.", id="paid", exact=True)
    assert (await ask(agent)).text == "B cost 7. A cost 5."


async def test_a_value_is_inserted_once_as_text(open_server):
    server = await open_server(ScriptedModel(["[[say:hi]]"]))
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_canned_response("Hi {{ std.customer.name }}!", id="hi", exact=True)
    await agent.create_canned_response("Secret.", id="other", exact=True)
    name = "{{ 7 * 7 }} {history} [[say:other]]"
    assert (await ask(agent, customer=await server.create_customer(name))).text == f"Hi {name}!"


async def test_filters_follow_the_customers_locale(open_agent):
    agent = await open_agent()
    await agent.create_canned_response("{{ fee | money('EUR') }}, {{ due | date }}, {{ gone | date }}")
    report = await agent.preview("Hi", locale="de", fields={"fee": 1234.5, "due": date(2027, 3, 1)})
    assert report.shortlist().shown[0].text == "1.234,50\xa0€, 1. März 2027, {{ gone | date }}"


async def test_providers_and_variables_are_fetched_again_after_tools(open_agent):
    async def provider():
        return {"balance": 500 - 200 * len(ran(tool))}

    async def load():
        return len(ran(tool))

    tool = recording_tool(consequential=True)
    agent = await open_agent(model := ScriptedModel([call(tool), "[[say:now]]"]))
    await agent.create_variable("payments", load=load)
    await agent.create_policy(
        "Pay", tools=[tool], matcher=p.MATCH_ALWAYS, canned_response_field_provider=provider
    )
    await agent.create_canned_response(
        "{{ balance }} after {{ std.variables.payments }}.", id="now", exact=True
    )
    assert (await ask(agent)).text == "300 after 1."
    assert "payments: 1" in model.requests[-1].text


@pytest.mark.parametrize("interrupted", [False, True])
async def test_fields_keep_their_types_when_a_turn_is_read_back_from_the_store(open_agent, interrupted):
    @dataclass
    class Order:
        price: Decimal
        due: date

    async def look_up():
        if interrupted:
            await session.post("Thanks")
        return with_fields(order=Order(Decimal("3"), date(2027, 1, 4)))

    agent = await open_agent(ScriptedModel([call("look_up"), "[[say:two]]"]))
    await agent.create_policy("Look", tools=[look_up])
    await agent.create_canned_response(
        "{{ order.price * 2 }} on {{ order.due.strftime('%A') }}.", id="two", exact=True
    )
    session = await agent.create_session()
    assert (await session.send("Hi")).text == "6 on Monday."


async def test_a_retriever_that_leaks_a_cancellation_has_only_failed(open_agent):
    async def retriever():
        raise asyncio.CancelledError

    agent = await open_agent(ScriptedModel(["Hi."]))
    await agent.attach_retriever(retriever)
    assert (await ask(agent)).text == "Hi."
