import pytest
from click.testing import CliRunner

import saywell as p
from saywell.cli import main

DOMAIN = r"""
responses:
  utter_hours:
  - text: We are open from nine to five.
    translation: {fr: Nous sommes ouverts de 9 h à 17 h.}
  - text: Nine to five, every day.
    metadata: {rephrase: true}
  - text: "*9-5*"
    channel: slack
  utter_paid:
  - text: Gold members pay nothing.
    condition: [{type: slot, name: tier, value: gold}]
  - text: "You paid {amount-of-money} {{net}} {# \uD83D\uDC4D"
    buttons: [{title: Yes, payload: '/inform{"ok": true}'}]
  utter_yes:
  - text: Yes
  utter_cancelled:
  - text: I have cancelled your order.
  utter_map:
  - image: map.png
  utter_total:
  - text: "That is {total:.2f}."
"""
DATA = """
nlu:
- intent: ask_hours
  examples: |
    - when are you open
    - is the [Leeds](branch) shop open on [Sunday]{"entity": "day"}
- intent: affirm
  examples: |
    - yes
- intent: faq/parking
  examples:
  - text: where can I park
responses:
  utter_faq/parking:
  - text: There is a car park behind the shop.
rules:
- rule: hours
  steps:
  - or: [{intent: ask_hours}, {intent: no_examples}]
  - action: utter_hours
- rule: inside a form
  condition: [{active_loop: cancel_form}]
  steps: [{intent: affirm}, {action: utter_yes}]
stories:
- story: cancel
  steps: [{action: utter_ask_sure}, {intent: affirm}, {action: utter_cancelled}]
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "bot/data").mkdir(parents=True)
    (tmp_path / "bot/domain.yml").write_text(DOMAIN, encoding="utf-8")
    (tmp_path / "bot/data/all.yml").write_text(DATA, encoding="utf-8")
    return tmp_path / "bot"


@pytest.mark.parametrize("name", ["", "domain.yml"])
async def test_responses_and_their_signals(agent, project, name):
    imported = await agent.load_responses(project / name)
    assert {r.id: (r.template, r.signals) for r in imported.responses} == {
        "utter_hours": (
            "We are open from nine to five.",
            ("when are you open", "is the Leeds shop open on Sunday"),
        ),
        "utter_hours.fr": ("Nous sommes ouverts de 9 h à 17 h.", ()),
        "utter_hours.2": ("Nine to five, every day.", ()),
        "utter_paid": ("You paid {{ amount_of_money }} {net} {{ '{' }}# 👍", ()),
        "utter_yes": ("Yes", ()),
        "utter_cancelled": ("I have cancelled your order.", ()),
        "utter_faq/parking": ("There is a car park behind the shop.", ("where can I park",)),
    }


@pytest.mark.parametrize(
    "words",
    [
        ("channel 'slack'", "utter_hours (variation 3)"),
        ("`condition`", "utter_paid (variation 1)"),
        ("without its buttons", "utter_paid"),
        ("image but no text", "utter_map"),
        ("{total:.2f} cannot be converted", "utter_total"),
        ("amount_of_money (was amount-of-money)",),
        ("Examples not used", "affirm"),
    ],
)
async def test_what_is_not_converted_is_reported(agent, project, words):
    notices = (await agent.load_responses(project)).notices
    assert any(all(word in notice for word in words) for notice in notices)


async def test_a_channel_takes_the_place_of_the_default(agent, project):
    await agent.load_responses(project, channel="slack")
    assert agent.catalogue.responses["utter_hours"].template == "*9-5*"
    assert agent.catalogue.responses["utter_yes"].template == "Yes"


async def test_an_exact_import_answers_but_claims_no_action(agent, project):
    await agent.load_responses(project, exact=True)
    assert not agent.catalogue.responses["utter_hours.2"].exact
    session = await agent.create_session()
    assert (await session.send("when are you open?")).text == "We are open from nine to five."
    assert "cancelled" not in (await session.send("I have cancelled your order.")).text


async def test_a_split_domain_in_the_old_spelling(agent, tmp_path):
    (tmp_path / "domain").mkdir()
    (tmp_path / "domain/a.yml").write_text("templates: {utter_a: [Hello]}")
    (tmp_path / "domain/b.yml").write_text("responses: {utter_b: [{text: Bye}]}")
    imported = await agent.load_responses(tmp_path, exact=True)
    assert [(r.template, r.only_with_policy) for r in imported.responses] == [
        ("Hello", False),
        ("Bye", False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intents: [greet]", "has no `responses`"),
        ("responses: [a]", "not Rasa's"),
        ("responses: {a: [", "is not YAML"),
        ("[" * 1000, "nested more than"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
    ],
    ids=range(5),
)
async def test_bad_domains(agent, tmp_path, text, message):
    (tmp_path / "domain.yml").write_text(text)
    with pytest.raises(p.InvalidInputError, match=message):
        await agent.load_responses(tmp_path)


def test_the_last_notice_has_the_line_that_lets_a_project_pass_its_check(project, caplog):
    file = project.parent / "agent.yaml"
    file.write_text("name: Ada\ninstructions: Help.\nresponses: [{path: bot, reader: rasa, exact: true}]\n")
    assert "[unknown-field]" in CliRunner().invoke(main, ["check", str(file)]).output
    file.write_text(file.read_text() + caplog.messages[-1].partition("agent.yaml: ")[2])
    assert CliRunner().invoke(main, ["check", str(file)]).exit_code == 0
