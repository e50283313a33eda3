"""The contract of a selector."""

from collections.abc import Sequence
from math import isfinite

import pytest
from attrs import evolve
from hypothesis import strategies as st

from saywell.contracts import Index, Selector, VectorStore
from saywell.records import Entry, Query, Scored
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.doubles import PlainVectorStore, WordEmbedder
from saywell.testing.samples import MESSAGES, TEXTS, TOPICS

_IDS = st.sampled_from([*"abcdefg", "A", "é /"])
_WORDING = st.sampled_from([topic.text for topic in TOPICS]) | TEXTS
_ENTRIES = st.lists(
    st.builds(Entry, _IDS, _WORDING, st.lists(_WORDING, max_size=2).map(tuple)), unique_by=lambda e: e.id
)
_QUERIES = st.builds(
    Query,
    text=_WORDING,
    limit=st.integers(0, 10),
    purpose=st.sampled_from(["writer", "reviewer", "rules", "passages"]),
    earlier=st.lists(MESSAGES, max_size=2).map(tuple),
    preferred=st.frozensets(_IDS),
    excluded=st.frozensets(_IDS, max_size=4),
)


class SelectorContract(Contract[Selector]):
    """Give `make`. The selector gets an embedder by which texts are alike as far as they share words."""

    @for_all(entries=_ENTRIES, queries=st.lists(_QUERIES, min_size=1, max_size=3))
    def test_it_keeps_to_eligibility_tiers_and_the_cap(
        self, subject: Blocking, entries: list[Entry], queries: list[Query]
    ) -> None:
        index = _index(subject, entries)
        for query in queries:
            _check(subject.run(index.rank(query)), entries, query)

    def test_tiers_and_eligibility_hold_beyond_the_nearest_entries(self, subject: Blocking) -> None:
        crowd = [Entry(f"near{n}", f"Gift voucher number {n}") for n in range(150)]
        entries, near = [*crowd, *TOPICS], frozenset(entry.id for entry in crowd)
        index, query = _index(subject, entries), Query(text="gift voucher", limit=3)
        for asked in (
            evolve(query, preferred=frozenset({"refund", "hours"})),
            evolve(query, excluded=near),
            evolve(query, preferred=near | {"hours"}, excluded=near),
            evolve(query, limit=200),
        ):
            _check(subject.run(index.rank(asked)), entries, asked)

    def test_an_entry_is_found_by_its_text_and_by_its_signals(self, subject: Blocking) -> None:
        index = _index(subject, TOPICS)
        for topic in TOPICS:
            for query in (
                Query(text=topic.text, limit=1),
                Query(text=topic.text, limit=1, purpose="reviewer"),
                Query(text=topic.signals[0], limit=1),
            ):
                assert [hit.id for hit in subject.run(index.rank(query))] == [topic.id]

    def test_an_edit_shows_in_the_new_index_and_not_in_the_old(self, subject: Blocking) -> None:
        vectors, query = PlainVectorStore(), Query(text=TOPICS[0].text, limit=10)
        old = _index(subject, TOPICS, vectors)
        before = subject.run(old.rank(query))
        swapped = [evolve(TOPICS[0], id=TOPICS[1].id), evolve(TOPICS[1], id=TOPICS[0].id)]
        new = _index(subject, swapped, vectors)
        _index(subject, [Entry("other", query.text)], vectors, collection="rules")

        assert [hit.id for hit in subject.run(new.rank(query))] == [TOPICS[1].id, TOPICS[0].id]
        after = subject.run(old.rank(query))
        assert {hit.id: hit.score for hit in after} == pytest.approx({hit.id: hit.score for hit in before})


def _index(
    selector: Blocking,
    entries: Sequence[Entry],
    vectors: VectorStore | None = None,
    collection: str = "responses",
) -> Index:
    index: Index = selector.index(collection, entries, WordEmbedder(), vectors or PlainVectorStore())
    return index


def _check(hits: Sequence[Scored], entries: Sequence[Entry], query: Query) -> None:
    eligible, ids = {entry.id for entry in entries} - query.excluded, [hit.id for hit in hits]
    assert set(ids) <= eligible, "An excluded or unknown entry is never returned."
    assert len(set(ids)) == len(ids) == min(query.limit, len(eligible)), (
        "The limit is filled, and not passed."
    )
    first_tier = min(query.limit, len(eligible & query.preferred))
    assert set(ids[:first_tier]) <= query.preferred, "The preferred come first, whatever their scores."
    for tier in (hits[:first_tier], hits[first_tier:]):
        assert [hit.score for hit in tier] == sorted((hit.score for hit in tier), reverse=True)
    assert all(isfinite(hit.score) and abs(hit.similarity) <= 1.001 for hit in hits)
