"""The contract of an embedding model."""

from math import hypot
from pathlib import Path

import pytest
from hypothesis import strategies as st

from saywell.contracts import Embedder
from saywell.testing.contract import Blocking, Contract, for_all, opened
from saywell.testing.doubles import dot
from saywell.testing.samples import TEXTS, TOPICS

_SAME = 0.99
"""The cosine from which two vectors count as one. Hosted models do not repeat themselves exactly."""
_DISTINCT = [topic.text for topic in TOPICS]


class EmbedderContract(Contract[Embedder]):
    """Give `make`."""

    @for_all(texts=st.lists(TEXTS, max_size=4))
    def test_any_text_gets_one_vector_of_length_one(self, subject: Blocking, texts: list[str]) -> None:
        vectors = subject.embed(texts)
        assert [hypot(*vector) for vector in vectors] == pytest.approx([1] * len(texts), abs=1e-3)
        assert {len(vector) for vector in vectors} <= {len(subject.embed(["Hello"])[0])}

    def test_different_texts_get_different_vectors(self, subject: Blocking) -> None:
        first, *others = subject.embed(_DISTINCT)
        assert all(dot(first, other) < _SAME for other in others)

    def test_a_long_batch_keeps_its_order_and_its_repeats(self, subject: Blocking) -> None:
        alone = {text: subject.embed([text])[0] for text in _DISTINCT}
        texts = [_DISTINCT[n.bit_count() % len(_DISTINCT)] for n in range(130)]
        vectors = subject.embed(texts)
        assert len(vectors) == len(texts)
        assert all(dot(alone[text], vector) > _SAME for text, vector in zip(texts, vectors, strict=True))

    def test_kept_vectors_are_still_good_after_a_restart(self, subject: Blocking, tmp_path: Path) -> None:
        assert isinstance(subject.component.identity, str)
        assert subject.component.identity
        with opened(self._another(tmp_path)) as restarted:
            assert restarted.component.identity == subject.component.identity
            assert dot(restarted.embed(_DISTINCT)[0], subject.embed(_DISTINCT)[0]) > _SAME
