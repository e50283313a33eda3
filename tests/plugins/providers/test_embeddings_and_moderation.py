import numpy as np
import pytest

from saywell import ModelError
from tests.support.wire import Answer, Wire
from tests.support.wire.embeddings import vector


@pytest.fixture(params=["openai", "compatible"])
async def embedder(request, wire, open_model):
    return await open_model(wire.config(request.param), "embedding")


@pytest.fixture
async def moderator(wire, open_model):
    return await open_model(wire.config("openai"), "moderation")


async def test_vectors_are_in_order_and_of_length_one(wire, embedder):
    texts = [f"parcel {n}" for n in range(300)]
    expected = np.array([vector(text) for text in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.allclose(await embedder.embed(texts), expected)
    assert len(wire.requests) == 2


async def test_empty_and_huge_texts_stay_within_the_limits(wire, embedder):
    assert await embedder.embed([]) == []
    assert len(await embedder.embed(["", *["荷物" * 9000] * 50])) == 51


async def test_a_server_may_send_plain_numbers(wire, embedder):
    wire.script(Answer(raw={"data": [{"embedding": [3, 4]}]}))
    assert np.allclose(await embedder.embed(["a"]), [[0.6, 0.8]])


@pytest.mark.parametrize("vectors", [[[1]], [[1], [0]], [[1], [1, 2]], [[1], [None]], [[[1]], [[1]]]])
async def test_missing_or_broken_vectors_are_an_error(wire, embedder, vectors):
    wire.script(Answer(raw={"data": [{"embedding": v} for v in vectors]}))
    with pytest.raises(ModelError, match="could not be read"):
        await embedder.embed(["a", "b"])


async def test_identity_follows_the_model_the_server_and_the_dimensions_but_not_the_key(wire, open_model):
    with Wire() as other:
        configs = [
            wire.config("openai", api_key="another key"),
            wire.config("openai"),
            wire.config("openai:text-embedding-3-large"),
            wire.config("openai", options={"extra_body": {"dimensions": 8}}),
            other.config("openai"),
        ]
        identities = [(await open_model(config, "embedding")).identity for config in configs]
    assert identities[0] == identities[1]
    assert len(set(identities)) == 4


async def test_moderation_names_the_categories(wire, moderator):
    assert await moderator.moderate("Where is my parcel?") == []
    assert await moderator.moderate("violence and hate") == ["hate", "violence"]
    assert wire.requests[0].body["model"] == "omni-moderation-latest"


async def test_a_flag_without_a_category_still_counts(wire, moderator):
    wire.script(Answer(raw={"results": [{"flagged": True, "categories": {}}]}))
    assert await moderator.moderate("Hello") == ["flagged"]


@pytest.mark.parametrize(
    "answer", [Answer(fault=500), Answer(fault="garbage"), Answer(raw={"results": [{"categories": {}}]})]
)
async def test_moderation_that_fails_is_never_a_pass(wire, moderator, answer):
    wire.script(answer)
    with pytest.raises(ModelError):
        await moderator.moderate("Hello")
