import csv
import json

import jinja2
import pytest

import saywell as p


def macro(title="Refunds::Sent", id=1, extra=None, **actions):
    listed = [{"field": field, "value": value} for field, value in actions.items()]
    return {"id": id, "title": title, "active": True, "actions": listed, **(extra or {})}


@pytest.fixture
def load(agent, tmp_path):
    async def load(data, **options):
        (tmp_path / "macros.json").write_text(json.dumps(data))
        return await agent.load_responses(tmp_path / "macros.json", **options)

    return load


async def test_a_zendesk_macro(load):
    text = ["channel:all", "Hi {{ticket.requester.name}}, it is sent."]
    sent = macro(comment_value=text, status="solved", extra={"description": "After approval."})
    imported = await load({"macros": [sent], "next_page": "more"})
    (response,) = imported.responses
    assert (response.id, response.note, response.signals) == (
        "zendesk-1",
        "After approval.",
        ("Refunds Sent",),
    )
    assert response.template == "Hi {{ std.customer.name }}, it is sent."
    assert "More pages" in imported.notices[0]
    assert "'status', which is not run" in imported.notices[1]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        *(
            (macro(comment_value="Flag as fraud", comment_mode_is_public=mode), "is an internal note")
            for mode in (False, "false", "False", 0, None, "", "maybe")
        ),
        (macro("Internal: fraud", comment_value="Flag as fraud"), "suggests an internal note"),
        (macro(comment_value="So far: {{ticket.comments_formatted}}"), "may quote internal notes"),
        (macro(comment_value="Old", extra={"active": False}), "not active"),
        (macro(comment_value="Mine", extra={"restriction": {"type": "User", "id": 4}}), "one person's"),
        (macro(status="solved"), "no text"),
        (macro(comment_value="{{dc.welcome}}"), "dc.welcome is dynamic content"),
        (
            macro(comment_value="{{ticket.due | date: '%d'}}"),
            "{{ticket.due | date: '%d'}} cannot be converted",
        ),
        (macro(comment_value="{% for c in ticket.ccs %}x{% endfor %}"), "{% for c in ticket.ccs %} cannot"),
        (macro(comment_value="{% comment %}secret"), "{% comment %} cannot"),
        (macro(comment_value="Hi {{name"), "{{name cannot"),
        (macro(comment_value="{% if a %}unclosed"), "is broken"),
        (macro(comment_value_html="It costs <s>£9</s> £5"), "struck-out"),
        (macro(comment_value_html='<span style="text-decoration: line-through">£9</span>'), "struck-out"),
        (macro(comment_value_html='Hi<p style="display: none">Check their ID</p>'), "hidden text"),
        (macro(comment_value_html="Hi<p hidden>Check their ID</p>"), "hidden text"),
    ],
)
async def test_left_out_and_reported(load, given, reason):
    imported = await load({"macros": [given, macro("Fine", 2, comment_value="Hello")]})
    assert [response.template for response in imported.responses] == ["Hello"]
    (notice,) = imported.notices
    assert reason in notice
    assert given["title"] in notice


@pytest.mark.parametrize(
    ("liquid", "shown"),
    [
        ('{{ticket.kind | split:"::" | last | upcase}}', "LATE"),
        ("{{ticket.empty | default: 'a\\n'}}", "a\\n"),
        ("{% if ticket.kind contains 'late' %}Sorry{% else %}Hi{% endif %}", "Sorry"),
        ("{% if ticket.count > 3 %}a{% elsif ticket.count == 2 %}b{% endif %}", "b"),
        ("a {%- unless ticket.count == 1 -%} s{% endunless %}", "as"),
        ("Hi{% comment %} they lie {% endcomment %}!", "Hi!"),
        ("Use {#1} or {x}", "Use {#1} or {x}"),
    ],
)
async def test_liquid_means_the_same(load, liquid, shown):
    (response,) = (await load([macro(comment_value=liquid)])).responses
    ticket = {"kind": "post::late", "empty": "", "count": 2}
    assert jinja2.Template(response.template).render(ticket=ticket) == shown


async def test_html_keeps_links_lists_and_paragraphs(load):
    html = (
        "<p>Hi&nbsp;<b>{{ticket.requester.first_name}}</b>,</p>\n<p><br></p><ol><li><p>Open "
        '<a href="https://example.com/r">returns</a></p></li><li>Print &amp; post</li></ol><img src="a.png">'
    )
    given = macro(comment_value="plain", comment_value_html=html, comment_mode_is_public="true")
    imported = await load({"macro": given}, fields={"ticket.requester.first_name": "first"})
    assert imported.responses[0].template == (
        "Hi {{ first }},\n\n1. Open returns (https://example.com/r)\n2. Print & post"
    )
    assert "<img>" in imported.notices[0]


async def test_dynamic_content(load, tmp_path):
    variants = [
        {"locale_id": 16, "content": "Salut"},
        {"locale_id": 1, "content": "I am {{current_user.name}}"},
    ]
    items = [{"placeholder": "{{dc.me}}", "default_locale_id": 1, "variants": variants}]
    (tmp_path / "dc.json").write_text(json.dumps({"items": items}))
    imported = await load([macro(comment_value="{{dc.me}}.")], dynamic_content="dc.json")
    assert imported.responses[0].template == "I am {{ std.agent.name }}."


async def test_a_csv_of_macros(agent, tmp_path):
    def actions(**given):
        return json.dumps(macro(**given)["actions"])

    with (tmp_path / "macros.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["macro_id", "title", "actions", "status", "comment_text"],
                [1, "Sent", actions(status="solved"), "active", "It is sent."],
                [2, "Fraud", actions(comment_mode_is_public="false"), "active", "Flag it."],
                [3, "Prose", "add a private comment", "active", "Flag it."],
                [4, "Old", actions(comment_value="Old"), "inactive", ""],
            ]
        )
    imported = await agent.load_responses(tmp_path / "macros.csv", reader="zendesk")
    assert [(r.id, r.template) for r in imported.responses] == [("zendesk-1", "It is sent.")]
    assert sum(notice.startswith("Left out") for notice in imported.notices) == 3


@pytest.mark.parametrize(
    "text",
    [
        {"body": '<p>Hi <attribute key="user.name" default="there"/>!</p>', "body_text": "Hi !"},
        {"body": None, "body_text": "Hi {{user.name | fallback: 'there'}}!"},
    ],
)
async def test_an_intercom_macro_answers_with_its_fallback(agent, load, text):
    hello = {"type": "macro", "id": "9", "name": "Say hello", **text}
    note = {"type": "macro", "id": "10", "name": "[Note] VIP", "body_text": "Big spender"}
    (response,) = (await load({"type": "list", "data": [hello, note]}, exact=True)).responses
    assert response.template == "Hi {{ std.customer.name | default('there', true) }}!"
    assert (await (await agent.create_session()).send("Say hello")).text == "Hi there!"


@pytest.mark.parametrize("reader", ["zendesk", "intercom"])
@pytest.mark.parametrize("data", [{"error": "Forbidden"}, [1], "text", None])
async def test_something_else_is_refused(load, reader, data):
    with pytest.raises(p.InvalidInputError, match="not a list of macros"):
        await load(data, reader=reader)
