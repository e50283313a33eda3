import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

HEADER = ["id", "template", "status"]


def workbook(change=None, **sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(data)
    return data.getvalue()


def patched(content, old, new):
    """With the first sheet's XML changed, as another program would have written it."""
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(data, "w") as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(old, new) if name.endswith("sheet1.xml") else part)
    return data.getvalue()


async def test_typed_cells(load):
    def formats(book):
        book["S"]["A3"].number_format, book["S"]["A4"].number_format = "000", "0.00"

    rows = [[12.0, "A_x000D_\nB", True, datetime(2030, 3, 4)], [7, "C", 0, "4 Mar 2030"], [1.1, "D"]]
    imported = await load(workbook(formats, S=[["id", "template", "exact", "valid_from"], *rows]), "xlsx")
    assert [(r.id, r.template, r.exact, r.valid_from) for r in imported.responses] == [
        ("12", "A\nB", True, date(2030, 3, 4)),
        ("007", "C", False, date(2030, 3, 4)),
        ("1.10", "D", False, None),
    ]


async def test_cells_that_are_not_what_was_typed(refusal):
    def percent(book):
        book["S"]["B5"].number_format = "0%"

    rows = [["id", "template"], [date(2030, 1, 2), "A"], ["b", "#REF!"], ["c", "=B2"], ["d", 0.1]]
    faults = (await refusal(workbook(percent, S=rows), "xlsx")).splitlines()
    expected = ("turned into the date", "error #REF!", "formula has no result", "stored as 0.1")
    for number, (fault, words) in enumerate(zip(faults, expected, strict=True), 2):
        assert f"row {number}, column" in fault
        assert words in fault


async def test_a_formula_gives_its_saved_result(load):
    content = workbook(S=[["id", "template", "note", "Length"], ["a", "=X1", "=Y1", "=LEN(B2)"]])
    content = patched(content, b'<c r="B2"><f>X1</f><v />', b'<c r="B2" t="str"><f>X1</f><v>Hello</v>')
    content = patched(content, b'<c r="C2">', b'<c r="C2" t="str">')
    (response,) = (await load(content, "xlsx")).responses
    assert (response.template, response.note) == ("Hello", None)


async def test_a_merged_cell_speaks_for_each_row(load):
    def merge(book):
        book["S"].merge_cells("A1:B1")
        book["S"].merge_cells("B3:B4")

    rows = [["Our replies"], ["template", "expires"], ["A", "2030-01-02"], ["B"], ["C"]]
    responses = (await load(workbook(merge, S=rows), "xlsx")).responses
    assert [r.valid_until for r in responses] == [date(2030, 1, 2), date(2030, 1, 2), None]


async def test_a_wrongly_recorded_size_loses_no_rows(load):
    content = patched(workbook(S=[["id", "template"], ["a", "A"], ["b", "B"]]), b"A1:B3", b"A1:A1")
    assert len((await load(content, "xlsx")).responses) == 2


async def test_several_sheets(load):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    sheets = {name: [HEADER, [name, "Hi", "approved"]] for name in ("Cards", "Loans", "Old")}
    imported = await load(workbook(hide, Help=[["Template", "What we say"], ["id", "x"]], **sheets), "xlsx")
    assert [r.origin for r in imported.responses] == [
        f"replies.xlsx, sheet '{name}', row 2" for name in ("Cards", "Loans")
    ]
    assert ["'Old'" in imported.notices[0], "'Help'" in imported.notices[1]] == [True, True]


async def test_sheets_with_no_status_must_be_chosen(load, refusal):
    content = workbook(Live=[HEADER[:2], ["a", "Hi"]], Ideas=[HEADER[:2], ["b", "Yo"]])
    assert "sheets=['Live', 'Ideas']" in await refusal(content, "xlsx")
    assert "did you mean 'Live'" in await refusal(content, "xlsx", sheets=["live"])
    assert [r.id for r in (await load(content, "xlsx", sheets=["Live"])).responses] == ["a"]


@pytest.mark.parametrize("content", [b"", b"id,template\na,Hi", workbook(S=[HEADER])[:-200]], ids=range(3))
async def test_not_a_workbook(refusal, content):
    assert "not a readable workbook" in await refusal(content, "xlsx")


async def test_a_zip_bomb(refusal):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("x", "w") as part,
    ):
        for _ in range(201):
            part.write(bytes(1_000_000))
    assert "unpacked, is past the limit of 200 MB" in await refusal(data.getvalue(), "xlsx")


async def test_a_row_past_the_end_of_a_sheet(refusal):
    content = patched(workbook(S=[HEADER, ["a", "Hi", "approved"]]), b'<row r="2"', b'<row r="9999999999"')
    assert "past the limit" in await refusal(content, "xlsx")
