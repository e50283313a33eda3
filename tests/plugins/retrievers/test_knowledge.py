import pytest

from saywell import ConfigurationError, SaywellWarning
from saywell.plugin import Setup
from saywell.testing import ScriptedModel
from saywell_plugins.retrievers.knowledge import Knowledge, KnowledgeSettings
from saywell_plugins.retrievers.passages import MAX_CHARACTERS, passages_of
from saywell_plugins.vector_stores.exact import ExactStore
from tests.support.relevance import WatchedEmbedder, context_after, index_of

RETURNS = """\
---
owner: support
---
# Returns

## Sending an item back
Use the prepaid label within 30 days.

<!-- Internal: we allow 45. -->

```sh
# not a heading
```

Refunds
-------
We pay refunds in 10 working days.
"""


@pytest.fixture
def embedder():
    return WatchedEmbedder()


@pytest.fixture
async def knowledge(tmp_path, embedder):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "returns.md").write_text(RETURNS)
    (tmp_path / "opening_hours.txt").write_text("Our shops open at nine and close at six.")
    (tmp_path / ".draft.md").write_text("Our shops never open.")
    async with open_folder(tmp_path, embedder) as knowledge:
        yield knowledge


def open_folder(folder, embedder=None):
    store, settings = ExactStore(None), KnowledgeSettings(folder=folder)
    return Knowledge(
        Setup(settings=settings, data_dir=None, index=lambda _, all: index_of(all, embedder, store))
    )


async def sources(knowledge, *texts):
    result = await knowledge(context_after(*texts))
    return result and [passage["source"] for passage in result.data]


async def test_relevant_passages_come_with_their_source(knowledge):
    result = await knowledge(context_after("When do I get my refund?"))
    assert result.data[0] == {
        "source": "shop/returns.md > Returns > Refunds",
        "text": "We pay refunds in 10 working days.",
    }
    assert await sources(knowledge, "What time do your shops open?") == ["opening_hours.txt"]


async def test_passages_follow_the_subject_and_an_unrelated_message_finds_none(knowledge):
    before = ("Can I get a refund?", "Yes, we pay refunds.")
    assert (await sources(knowledge, *before, "how long will it be?"))[0].endswith("Refunds")
    assert (await sources(knowledge, *before, "When do you open?"))[0] == "opening_hours.txt"
    assert await sources(knowledge, "Who won the match?") is None
    assert await sources(knowledge, "Tell me a joke") is None


async def test_changes_are_noticed_and_only_they_are_embedded(knowledge, tmp_path, embedder):
    embedder.batches.clear()
    (tmp_path / "shop" / "returns.md").write_text(RETURNS.replace("10 working", "3"))
    (tmp_path / "opening_hours.txt").unlink()
    result = await knowledge(context_after("refund time"))
    assert result.data[0]["text"] == "We pay refunds in 3 days."
    assert embedder.texts == ["Returns > Refunds We pay refunds in 3 days.", "refund time"]
    assert await sources(knowledge, "What time do your shops open?") is None


async def test_an_unreadable_file_is_named_and_the_rest_are_served(knowledge, tmp_path):
    (tmp_path / "old.txt").write_bytes("café".encode("latin-1"))
    with pytest.warns(SaywellWarning, match=r"old\.txt is left out.*UTF-8"):
        assert await sources(knowledge, "What time do your shops open?") == ["opening_hours.txt"]


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="There is no folder"):
        open_folder(tmp_path / "hlep")


def test_markdown_is_cut_at_headings_without_front_matter_or_comments():
    assert [(p.headings, p.text) for p in passages_of("r.md", RETURNS)] == [
        (
            ("Returns", "Sending an item back"),
            "Use the prepaid label within 30 days.\n\n```sh\n# not a heading\n```",
        ),
        (("Returns", "Refunds"), "We pay refunds in 10 working days."),
    ]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Within 30 days. <!-- We allow 45. -->", "Within 30 days."),
        ("- 30 days\n  <!-- We allow\n  45. -->\n- Free", "- 30 days\n  \n- Free"),
        ("<!-- Checked in May. --> Within 30 days.", "Within 30 days."),
        ("Paste `<!-- widget -->` in.", "Paste `<!-- widget -->` in."),
        ("~~~\n<!-- widget -->\n~~~", "~~~\n<!-- widget -->\n~~~"),
    ],
)
def test_a_comment_is_left_out_anywhere_but_in_code_and_takes_nothing_with_it(written, kept):
    (passage,) = passages_of("r.md", f"# Returns <!-- draft -->\n\n{written}\n")
    assert (passage.headings, passage.text) == (("Returns",), kept)


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_long_section_is_cut_and_loses_nothing(gap):
    words = [f"word{n}" for n in range(900)]
    passages = passages_of("long.md", "# Long\n" + gap.join(words))
    assert all(MAX_CHARACTERS / 2 < len(passage.text) <= MAX_CHARACTERS for passage in passages[:-1])
    assert [word for passage in passages for word in passage.text.split()] == words


async def test_an_agent_shows_its_writer_the_passages(open_agent, tmp_path):
    (tmp_path / "returns.md").write_text(RETURNS)
    model = ScriptedModel(["It takes 10 working days."])
    agent = await open_agent(model)
    await agent.attach_retriever("knowledge", folder=str(tmp_path), limit=1)
    reply = await (await agent.create_session()).send("When do I get my refund?")
    assert (reply.text, reply.report.drafts[0].findings) == ("It takes 10 working days.", ())
    assert "We pay refunds in 10 working days." in model.requests[0].text
    assert "prepaid label" not in model.requests[0].text
