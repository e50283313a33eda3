import re

import pytest

import saywell as p
from saywell_plugins.projects.agent_file import AgentFile
from saywell_plugins.projects.yaml_records import MAX_BYTES, read_yaml

HEAD = "name: Ada\ninstructions: Help.\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "agent.yaml").write_bytes(text.encode(encoding))
        return read_yaml(tmp_path / "agent.yaml", AgentFile)

    return read


@pytest.mark.parametrize("text", ["No", "yes", "on", "1.10", "007", "12:30", "2027-01-31", "1e3", "true"])
def test_a_scalar_stays_text_where_text_is_wanted(read, text):
    file = read(f"{HEAD}fallback: {text}\nforbidden:\n  - {text}\npolicies:\n  - {text}")
    assert (file.fallback, file.forbidden, file.policies[0].content) == (text, (text,), text)


@pytest.mark.parametrize(
    "line", ["no_match: Dial #4 for help", "fallback: Use #help", "policies:\n  - Never post with #shop"]
)
def test_text_that_a_hash_would_cut_short_is_refused(read, line):
    with pytest.raises(p.ConfigurationError, match="drops what follows #"):
        read(HEAD + line)


def test_comments_and_quoted_hashes_are_read(read):
    file = read(HEAD + "effort: high #slower\nfallback: Call us # why\nno_match: 'Dial #4' #ok")
    assert (file.effort, file.fallback, file.no_match) == (p.Effort.HIGH, "Call us", "Dial #4")


def test_untyped_values_are_read_as_json_would(read):
    file = read(HEAD + "settings: {x: {a: No, b: true, c: 3, d: '3', e: 007, f: null, g: [0.5]}}")
    assert file.settings["x"] == {"a": "No", "b": True, "c": 3, "d": "3", "e": "007", "f": None, "g": [0.5]}


def test_typed_values_blank_keys_and_aliases(read):
    file = read(HEAD + "effort: high\nmessage_review: yes\npolicies:\ndisable: &both [a]\nreviewers: *both")
    assert (file.effort, file.message_review, file.policies) == (p.Effort.HIGH, True, ())
    assert file.reviewers == file.disable == ("a",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors(read, encoding):
    assert read("name: Zoë\r\ninstructions: Help.\r\n", encoding).name == "Zoë"


def test_every_fault_is_named_with_its_line(read):
    with pytest.raises(p.ConfigurationError) as raised:
        read(
            "name: Ada\n"
            "\n"
            "efort: high\n"
            "tool_review: maybe\n"
            "fallback: {sorry}\n"
            "policies:\n"
            "  - signals: hello\n"
            "forbidden: [{pattern: '('}]\n"
        )
    expected = [
        "line 3: there is no key 'efort' here; did you mean 'effort'?",
        "line 4: `tool_review`: expected true or false",
        "line 5: `fallback` takes a single value, not `key: value` pairs; put it in quotes",
        "line 7: `signals` takes a list",
        "line 7: an item of `policies` needs `content`",
        "line 8: `pattern` is not a regular expression",
        "line 1: the file needs `instructions`",
    ]
    lines = str(raised.value).splitlines()
    assert len(lines) == len(expected)
    for line, fault in zip(lines, expected, strict=True):
        assert f"agent.yaml, {fault}" in line


@pytest.mark.parametrize("key", ["api_key", "api_key_env"])
def test_a_key_in_the_file_is_refused_and_not_repeated(read, key):
    with pytest.raises(p.ConfigurationError, match="api_key_env") as raised:
        read(f"{HEAD}models:\n  '*': {{model: openai, {key}: sk-secret}}")
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- a list", "takes `key: value` pairs"),
        (HEAD + "models:\n  *: openai", "line 4: this is not YAML"),
        (HEAD + "fallback: !important", "as a tag"),
        (HEAD + "fallback: \0", "control characters"),
        (HEAD + "settings: {a: &a {b: *a}}", "nothing above is called *a"),
        (HEAD + "name: Bea", "line 3: 'name' is given twice, first on line 1"),
        (HEAD + "fallback: {{ sorry }}", "line 3: YAML reads a leading {{"),
        (HEAD + "settings: {a: {b: [!c d]}}", "line 3: YAML reads a leading !"),
        (HEAD + "---\neffort: high", "line 4: a second document"),
        (HEAD + "retention_days: 0", "must be above 0"),
        (HEAD + "retention_days: -1e30", "must be above 0"),
        (HEAD + "#" * MAX_BYTES, "over the limit"),
    ],
    ids=lambda value: value[-20:].strip("\0"),
)
def test_what_cannot_be_read_gets_one_sentence(read, text, message):
    with pytest.raises(p.ConfigurationError, match=re.escape(message)) as raised:
        read(text)
    assert "\n" not in str(raised.value)
