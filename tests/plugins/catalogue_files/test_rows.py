"""The logic that the formats share, through CSV."""

from datetime import date

import pytest

from saywell.authoring import ResponseOptions
from saywell.plugin import Provider, hookimpl
from saywell_plugins.catalogue_files.columns import COLUMNS


def test_every_option_has_a_column():
    assert set(COLUMNS) == {"template", "status", *ResponseOptions.__annotations__}


async def test_every_column(load):
    imported = await load(
        f"{','.join(COLUMNS)}\n"
        "fr,Bonjour,Short,a|b,eta;order.total,Yes,TRUE,x,fr,en,2030-01-02,2030-02-03,Approved,Legal\n"
        "en,Hello,N/A,,,no,-,,,,,,approved,\n"
    )
    english, french = imported.responses
    assert (english.note, english.exact, english.once_per_session) == (None, False, False)
    assert [getattr(french, column) for column in COLUMNS if column != "status"] == [
        *("fr", "Bonjour", "Short", ("a", "b"), ("eta", "order.total"), True, True, True, "fr", "en"),
        *(date(2030, 1, 2), date(2030, 2, 3), "Legal"),
    ]


@pytest.mark.parametrize(
    "cell",
    ['"a, b\nc"', '"- a, b\n- c\n"', '"a, b | c"', '"a, b; c;"', '"[""a, b"", ""c""]"', "\"['a, b', 'c']\""],
)
async def test_lists_in_cells(load, cell):
    assert (await load(f"template,signals\nHi,{cell}")).responses[0].signals == ("a, b", "c")


async def test_commas_between_signals_are_noticed(load):
    imported = await load('template,signals\nHi,"hello, hi"')
    assert imported.responses[0].signals == ("hello, hi",)
    assert "row 2: commas do not separate" in imported.notices[0]


async def test_headings_are_understood_mapped_or_noticed(load):
    text = (
        "Key,Our words,Text,Question 1,Question 2,Expiry Date (optional),Owner\na,Hi,x,p,q,2030-01-02,Tax\n"
    )
    imported = await load(text, columns={"our words": "template"})
    (response,) = imported.responses
    assert (response.id, response.template, response.signals) == ("a", "Hi", ("p", "q"))
    assert response.valid_until == date(2030, 1, 2)
    assert "'Text', 'Owner'" in imported.notices[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Code,Our words\na,Hi", {}, "no `template` column (row 1 holds 'Code', 'Our words')"),
        ("Reply,Answer\na,b", {}, "'Reply', 'Answer' could each be `template`"),
        ("template,staus\nHi,draft", {}, "is this `status`?"),
        ("template,Legal status\nHi,draft", {}, "is this `status`?"),
        ("template,Sign-off\nA,Approved\nB,Not yet", {}, "is this `status`?"),
        ("template,Stage\nHi,Draft", {}, "is this `status`?"),
        ("template,Cleared by Legal?\nHi,No", {}, "is this `status`?"),
        ("template,Active,Legal approval\nHi,yes,Rejected", {}, "is this `status`?"),
        ("template,Offer expires\nHi,2020-01-01", {}, "is this `valid_until`?"),
        ("template,valid untill\nHi,2020-01-01", {}, "is this `valid_until`?"),
        ("template\nHi", {"columns": {"Ok": "status"}}, "names 'Ok', which is not there"),
        ("template\nHi", {"columns": {"template": "Our words"}}, "maps the file's headings"),
        ("template\nHi", {"colums": {}}, "colums"),
        ("template,status\nHi,Live", {}, "approved=['live']"),
        ("template,status\nHi,x", {}, "approved=['x']"),
        ("template,exact,lang\nA,eh,\nB,,English", {}, "row 3, column 'lang': 'English' is not a locale"),
        ("template,exact,end,start\nA,eh,2030-01-01,2031-01-01", {}, "column 'end': valid_from is after"),
        ("template,status\nHi,", {}, "the status is blank"),
        ("id,template,variant_of,status\na,Hi,,draft\nb,Salut,a,approved", {}, "'a', is not approved"),
        ("id,template\na,Hi\nb,{{ x", {}, "replies.csv, row 3: Fix the template"),
    ],
)
async def test_refusals_name_the_cause(refusal, text, options, message):
    assert message in await refusal(text, **options)


async def test_columns_that_only_sound_like_approval_do_not_stop_a_load(load):
    text = "template,Signed off?,Approval date,Sign-off,Loan outcome\nHi,yes,2030-01-02,Regards,Approved"
    assert len((await load(text)).responses) == 1


@pytest.mark.parametrize("one", ["2030", 2030, [2030]])
async def test_options_may_be_written_as_agent_yaml_gives_them(load, one):
    imported = await load("template,status,Stage\nHi,2030,Draft", approved=one, columns={"Stage": "None"})
    assert (len(imported.responses), imported.notices) == (1, ())


async def test_only_approved_rows_are_used_and_the_rest_are_counted(load):
    rows = ["A,approved,yes", "{{ B,Draft,yes", "C,draft,yes", "D,,yes", "E,aproved,yes", "F,approved,no"]
    imported = await load("\n".join(["template,status,active", *rows, "G,Live,yes"]), approved=["live"])
    assert [response.template for response in imported.responses] == ["A", "G"]
    assert [notice.split(";")[0].rstrip(".") for notice in imported.notices] == [
        "replies.csv, rows 3, 4: 2 not in use, as the status is 'draft'",
        "replies.csv, row 7: 1 not in use, as the status is 'no'",
        "replies.csv, row 5: 1 not in use, as the status is blank",
        "replies.csv, row 6: 1 not in use, as the status is 'aproved'",
    ]


async def test_every_fault_at_once_and_nothing_loaded(agent, load, refusal):
    await load("id,template\nold,Before")
    message = await refusal(
        "id,Reply,exact,Expires\na,Fine,,\nb,Hi {{ name,,\nc,Hi,maybe,soon\nd,,yes,\na,Other,,\n"
    )
    assert sorted(line.split(":")[0] for line in message.splitlines()) == [
        "replies.csv, row 3, column 'Reply'",
        "replies.csv, row 4, column 'Expires'",
        "replies.csv, row 4, column 'exact'",
        "replies.csv, row 5",
        "replies.csv, row 6",
    ]
    assert list(agent.catalogue.responses) == ["old"]


@pytest.mark.parametrize(
    "text",
    [
        *("2030-03-14", "2030/3/14", "20300314", "2030-03-14 00:00:00", "2030-03-14T09:30:00+01:00"),
        *("14/03/2030", "3/14/2030", "3/14/30", "14.03.2030", "3/14/2030 12:00 AM", "14-Mar-30"),
        *(
            "March 14th, 2030",
            "Thursday, 14 March 2030",
            "14. März 2030",
            "14 de marzo de 2030",
            "2030年3月14日",
        ),
    ],
)
async def test_date_spellings(load, text):
    assert (await load(f'template,valid_from\nHi,"{text}"')).responses[0].valid_from == date(2030, 3, 14)


@pytest.mark.parametrize(
    "text", ["03/04/2030", "03.04.30", "30-03-14", "March 2030", "31/02/2030", "47556", "14/3"]
)
async def test_a_date_is_never_guessed(refusal, text):
    assert "row 2, column 'valid_from'" in await refusal(f"template,valid_from\nHi,{text}")


async def test_date_order_settles_it(load, refusal):
    text = "template,valid_from,valid_until\nHi,03/04/2030,2031-01-02"
    assert "4 March 2030 or 3 April 2030" in await refusal(text)
    for order, day in (("day-first", date(2030, 4, 3)), ("month-first", date(2030, 3, 4))):
        (response,) = (await load(text, date_order=order)).responses
        assert (response.valid_from, response.valid_until) == (day, date(2031, 1, 2))
    assert "not a day-first date" in await refusal("template,start\nHi,3/14/2030", date_order="day-first")


async def test_after_one_edit_only_that_row_is_embedded(open_agent, tmp_path):
    embedded = []

    class Embedder:
        identity = "counting"

        async def embed(self, texts):
            embedded.extend(texts)
            return [[1.0, len(text)] for text in texts]

    class Plugin:
        @hookimpl
        def saywell_route_models(self):
            yield Provider("counting", embedding=lambda *_: Embedder())

    agent = await open_agent(server={"plugins": [Plugin()], "models": {"embedding.*": "counting"}})
    path, text = (
        tmp_path / "r.csv",
        "template,signals\n" + "".join(f"Reply {n}.,ask {n}\n" for n in range(200)),
    )
    for content, expected in ((text, 400), (text.replace("Reply 7.", "Changed."), 1)):
        embedded.clear()
        path.write_text(content)
        await agent.load_responses(path)
        await agent.prepare()
        assert len(embedded) == expected
    assert embedded == ["Changed."]
