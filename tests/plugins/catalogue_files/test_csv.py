import pytest

CLEAN = 'id,template\na,"Café, sir?"\nb,"Two\nlines"\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'id\ttemplate\na\tCafé, sir?\nb\t"Two\nlines"'.encode("utf-16"),
        'sep=;\nID;Template;\na;Café, sir?;\n;;\nb;"Two\nlines";',
        f"Responses\n\nOwner:,Support\n{CLEAN}\n\nTotal: 2\n",
        ' Id , TEMPLATE \n a , "Café, sir?"\n Id , TEMPLATE \nb, "Two\nlines"',
        ',,\n,id,template\n,a,"Café, sir?"\n,b,"Two\nlines"',
    ],
)
async def test_as_people_save_it(load, content):
    responses = (await load(content)).responses
    assert [(r.id, r.template) for r in responses] == [("a", "Café, sir?"), ("b", "Two\nlines")]


async def test_one_column_keeps_its_commas(load):
    responses = (await load('template\nWell, hello; hi\n"Quoted, too"\n')).responses
    assert [r.template for r in responses] == ["Well, hello; hi", "Quoted, too"]


async def test_another_encoding_is_named_not_guessed(load, refusal):
    content = CLEAN.encode("cp1252")
    assert "line 2: this is not utf-8 text" in await refusal(content)
    assert (await load(content, encoding="windows-1252")).responses[0].template == "Café, sir?"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,template\na,Well, hello", "row 2: there are 3 cells under 2 headings"),
        ("id,template,note\na,Hi,\nb,Well, hello,\nc,Hi,", "row 3: there are 4 cells"),
        ("id,template,note\na,Well, hello,", "row 2: there are 4 cells"),
        ('id,template\na,Hi\nb,"Never closed\nc,Hi', "row 3: a cell's quotes do not pair up"),
        ("template\n" + "Hi\n" * 100_001, "100,000 rows"),
        ("id,template\n" + "x," * 300, "200 columns"),
        (b" " * 50_000_001, "50 MB"),
    ],
    ids=range(8),
)
async def test_refusals(refusal, content, message):
    assert message in await refusal(content)
