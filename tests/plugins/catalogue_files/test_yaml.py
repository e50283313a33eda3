import pytest


async def test_scalars_stay_as_typed(load):
    text = "- {id: 007, template: No, note: 1.10, signals: [Yes, 12:30, 0x1F], exact: yes, locale: no}"
    (response,) = (await load(text, "yaml")).responses
    assert (response.id, response.template, response.note, response.locale) == ("007", "No", "1.10", "no")
    assert (response.signals, response.exact) == (("Yes", "12:30", "0x1F"), True)


async def test_blocks_anchors_comments_and_documents(load):
    text = """
shared: &legal {approved_by: Legal, note: ~}
responses:
  - <<: *legal
    template: |
      Two
      lines
  - Text: " Kept " # a comment
---
- template: é é # also
"""
    imported = await load(text, "yml")
    assert [(r.template, r.approved_by, r.note) for r in imported.responses] == [
        ("Two\nlines", "Legal", None),
        (" Kept ", None, None),
        ("é é", None, None),
    ]


async def test_once_there_are_statuses_an_entry_needs_one(load):
    imported = await load("- {template: A, status: approved}\n- {template: B}", "yaml")
    assert [r.template for r in imported.responses] == ["A"]
    assert "line 2: 1 not in use, as the status is blank" in imported.notices[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("name: Ada", "expected a list of responses"),
        ("- Hello", "line 1: start each response with"),
        ("- id: a", "the `template` is empty"),
        ("- template: {{ eta }}", "key 'template': YAML reads a leading {{"),
        ("- template: {{ eta }} it is", "put quotes around"),
        ("- template: Café order #123 is late", "YAML drops what follows #"),
        ("- template: use #promo", "YAML drops what follows #"),
        ("- template: !Hola amigo", "as a tag"),
        ("- template: *Terms", "nothing above is called *Terms"),
        ("- template: [a, b]", "this is a list"),
        ("- template: Hi\n  signals:\n  - help: me", "key 'signals'"),
        ("- template: A\n  template: B", "line 2: 'template' is given twice"),
        (
            "- {template: A, status: approved}\n- {template: B, status: approved, Staus: no}",
            "is this `status`",
        ),
        ("- template: \x07", "is not YAML"),
        ("[" * 130, "nested more than 120 deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
    ],
    ids=range(17),
)
async def test_refusals(refusal, text, message):
    assert message in await refusal(text, "yaml")
