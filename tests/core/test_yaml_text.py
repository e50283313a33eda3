import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import saywell as p
from saywell.plugin import dump_yaml, parse_yaml

TEXTS = st.text() | st.text(" \n#:-'\"|<~e1.A")
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**20), 10**20) | st.floats(-1e300, 1e300) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(DATA)
@example({"<<": ["1e5", "null", "true", "No", "a #b", "two\nlines"]})
def test_what_is_dumped_reads_back_the_same(data):
    (root,) = parse_yaml(dump_yaml([data]), "a.yaml")
    assert root.data() == [data]


def test_an_emoji_written_as_two_escapes_is_one_character():
    (root,) = parse_yaml(r"""["Hi \uD83D\uDE00", '\uD83D']""", "a.yaml")
    assert root.data() == ["Hi 😀", r"\uD83D"]


def test_a_value_has_the_line_of_its_key():
    (root,) = parse_yaml("a: &a 1\r\nb:\r\n  - x\r\nc: *a", "a.yaml")
    assert [node.place for node in root.value.values()] == [f"a.yaml, line {n}" for n in (1, 2, 4)]


@pytest.mark.parametrize("text", ["order #A4", "Use #promo", "post with #shop"])
def test_text_that_a_hash_cuts_short_is_a_fault(text):
    (root,) = parse_yaml(f"fine: 1\r\nsay: {text}", "a.yaml")
    with pytest.raises(p.InvalidInputError, match="line 2: YAML drops what follows #"):
        root.data()


@pytest.mark.parametrize("text", ["high #slower", "MY_KEY #live", "Call us # why", "'Dial #4' #ok"])
def test_a_comment_is_no_fault(text):
    assert parse_yaml(text, "a.yaml")[0].fault is None


def test_a_byte_order_mark_does_not_hide_a_hash():
    assert parse_yaml("\ufeffa: Use #promo", "f")[0].value["a"].fault


def test_empty_documents_are_left_out():
    assert [root.data() for root in parse_yaml("---\n---\na: 1\n---", "a.yaml")] == [{"a": 1}]


def test_nesting_counts_through_aliases():
    text = "- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(1000))
    with pytest.raises(p.InvalidInputError, match="nested more than 120 deep"):
        parse_yaml(text, "a.yaml")


def test_a_line_that_is_not_yaml_is_not_repeated():
    with pytest.raises(p.InvalidInputError, match="line 1: this is not YAML") as raised:
        parse_yaml("store: postgresql://ada:secret@db: x", "a.yaml")
    assert "secret" not in str(raised.value)


def test_finding_the_plugins_does_not_import_yaml():
    code = "import sys, saywell.plugin as p; p.installed_plugins(); sys.exit('yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
