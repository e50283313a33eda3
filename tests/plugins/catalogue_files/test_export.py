import csv
import io
from pathlib import Path

import openpyxl
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from saywell.cli import main
from saywell.records import CannedResponse
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.formats import FORMATS

AWKWARD = [
    *" \t\n\r\xa0\x00\x1f\x85\u2028\ufeff=+-@'\"|;,#:*&!%[]{}\\~＝•",
    *(
        "\r\n",
        "007",
        "1.10",
        "1e5",
        "TRUE",
        "No",
        "null",
        "n/a",
        "2030-01-02",
        "3/4/30",
        "#N/A",
        "- ",
        "a",
        "é",
    ),
    *(
        "_x000D_",
        "_x005F_",
        "x005F_",
        'json:"',
        'json:"a"',
        '["a"]',
        "[]",
        "{{ eta }}",
        "template",
        "<r>",
        "👍",
    ),
]
TEXT = (st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5).map("".join) | st.text()).filter(str.strip)
LISTS = st.lists(TEXT, max_size=3).map(tuple)
RESPONSES = st.builds(
    CannedResponse,
    placeholders=st.just(()),
    **dict.fromkeys(("id", "template"), TEXT),
    **dict.fromkeys(("note", "locale", "variant_of", "approved_by"), st.none() | TEXT),
    **dict.fromkeys(("signals", "field_dependencies"), LISTS),
    **dict.fromkeys(("exact", "once_per_session", "only_with_policy"), st.booleans()),
    **dict.fromkeys(("valid_from", "valid_until"), st.none() | st.dates()),
)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=60)
@given(responses=st.lists(RESPONSES, max_size=6, unique_by=lambda response: response.id))
def test_there_and_back_with_no_formula(tmp_path, name, responses):
    path, data = tmp_path / "out", FORMATS[name].write([Entry.of(response) for response in responses])
    path.write_bytes(data)
    assert [entry.response() for entry in FORMATS[name].entries(path, {})[0]] == responses
    if name == "csv":
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
        assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    if name == "xlsx":
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        assert {cell.data_type for row in sheet for cell in row if cell.value is not None} == {"s"}


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def export(*arguments, succeeds=True):
        result = CliRunner().invoke(main, ["export", *arguments], catch_exceptions=False)
        assert (result.exit_code == 0) == succeeds, result.output
        return result.output

    return export


def written(name):
    return yaml.safe_load(Path(name).read_text(encoding="utf-8"))


def test_drafts_and_the_teams_own_columns_are_kept(export):
    Path("a.csv").write_text(
        "Words,status,Expires,Owner\n=Hi,Approved,3/4/2030,Tax\n{{ x,Draft,soon,-\nNew,,,\n"
    )
    output = export("a.csv", "b.xlsx", "--column", "Words=template", "--option", "date_order=day-first")
    assert "1 approved, 2 not approved" in output
    export("b.xlsx", "c.csv")
    export("c.csv", "d.yaml")
    first, *others = written("d.yaml")
    assert (first["template"], str(first["valid_until"]), first["Owner"]) == ("=Hi", "2030-04-03", "Tax")
    assert others == [
        {"template": "{{ x", "valid_until": "soon", "status": "Draft", "Owner": "-"},
        {"template": "New"},
    ]


def test_a_file_is_replaced_only_when_asked(export):
    Path("a.csv").write_text("template\nHi")
    Path("b.yaml").write_text("precious")
    assert "--force" in export("a.csv", "b.yaml", succeeds=False)
    assert written("b.yaml") == "precious"
    export("a.csv", "b.yaml", "--force")
    assert written("b.yaml") == [{"template": "Hi", "status": "approved"}]


@pytest.mark.parametrize("source", ["bot", "bot/agent.yaml"])
def test_a_project(export, source):
    Path("bot").mkdir()
    Path("bot/a.yaml").write_text("- template: A")
    Path("bot/b.txt").write_text("Words,status\nB,draft")
    Path("bot/agent.yaml").write_text(
        "name: Ada\ninstructions: Help.\n"
        "responses: [a.yaml, {path: b.txt, reader: csv, columns: {Words: template}}]"
    )
    export(source, "all.yaml")
    assert written("all.yaml") == [
        {"template": "A", "status": "approved"},
        {"template": "B", "status": "draft"},
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.yaml", "b.pdf"], ".csv, .xlsx or .yaml"),
        (["a.yaml", "missing/b.csv"], "cannot be written"),
        (["a.yaml", "b.csv", "--reader", "yamll"], "did you mean 'yaml'"),
        (["a.yaml", "b.csv", "--column", "Words"], "lacks an ="),
        (["a.yaml", "b.csv", "--option", "reader=yaml"], "with --reader"),
        (["a.yaml", "b.xlsx"], "only 32,767 characters"),
        ([".", "b.csv"], "has no agent.yaml"),
    ],
)
def test_refusals_write_nothing(export, arguments, message):
    Path("a.yaml").write_text(yaml.safe_dump([{"template": "Hi", "signals": ["x" * 19_000, "y" * 19_000]}]))
    assert message in export(*arguments, succeeds=False)
    assert not Path(arguments[1]).exists()


def test_a_project_is_exported_as_it_is_loaded(export):
    Path("a.csv").write_text("template,status,Stage,Owner\nA,1,Draft,Tax\nB,2,Draft,Tax")
    Path("agent.yaml").write_text(
        "name: Ada\ninstructions: Help.\n"
        "responses: [{path: a.csv, approved: [1, yes], columns: {Stage: None}}]"
    )
    export(".", "all.yaml")
    assert written("all.yaml") == [
        {"template": "A", "status": "approved", "Owner": "Tax"},
        {"template": "B", "status": "2", "Owner": "Tax"},
    ]
    assert "1 response and" in CliRunner().invoke(main, ["check"]).output
