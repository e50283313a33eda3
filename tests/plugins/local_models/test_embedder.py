import os
import shutil
import socket
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest

from saywell import ConfigurationError, ModelConfig, ModelError
from saywell_plugins.local_models import files
from saywell_plugins.local_models.embedder import LocalEmbedder, LocalSettings
from saywell_plugins.local_models.tokenizer import TokenEstimate


def local(name="local", **settings):
    return LocalEmbedder(ModelConfig(name), LocalSettings(**settings))


@pytest.fixture
def folder(tmp_path):
    model = files.from_hub(files.DEFAULT_MODEL, files.NETWORKS)
    shutil.copy(model.network, tmp_path / "model.onnx")
    shutil.copy(model.tokenizer, tmp_path)
    return tmp_path


async def test_vectors_have_length_one_and_follow_meaning():
    async with local() as embedder:
        lost, missing, weather = await embedder.embed(
            ["I lost my card", "My card is missing", "Will it rain?"]
        )
    assert np.linalg.norm(lost) == pytest.approx(1)
    assert lost @ missing > 0.6 > 0.3 > lost @ weather


async def test_a_vector_does_not_depend_on_its_batch():
    async with local() as embedder:
        (alone,) = await embedder.embed(["refund please"])
        _, together = await embedder.embed(["a much longer text about something else " * 5, "refund please"])
    assert np.array_equal(alone, together)


async def test_a_long_reference_is_skipped_but_a_short_code_is_read():
    texts = ["Where is #W2378156?", "Where is", "Error 4012", "Error", "2378156", ""]
    async with local() as embedder:
        order, bare_order, code, bare_code, number, nothing = await embedder.embed(texts)
    assert np.array_equal(order, bare_order)
    assert code @ bare_code < 0.9 and number @ nothing < 0.9


@pytest.mark.parametrize("method", ["embed", "estimate"])
async def test_words_with_no_space_before_a_number_are_not_taken_for_part_of_it(method):
    async with local() as embedder:
        one, other = await getattr(embedder, method)(["我的大学123456。", "日本地名123456。"])
    assert not np.allclose(one, other)


async def test_texts_that_the_model_cannot_read_are_alike_only_in_the_letters_they_share():
    async with local() as embedder:
        password, forgotten, hours = await embedder.embed(["密码错误", "密码忘了", "几点营业"])
    assert password @ hours < 0.2 < password @ forgotten


@pytest.mark.parametrize("repeats", [30, 100_000])
async def test_the_end_of_a_long_text_counts(repeats):
    story = "It was a quiet day at the office. " * repeats
    texts = ["stolen card", story + "My card was stolen. " * 8, story + "My hat was purple. " * 8]
    async with local() as embedder:
        topic, relevant, other = await embedder.embed(texts)
    assert topic @ relevant > topic @ other + 0.03


async def test_an_estimate_follows_meaning_and_ignores_references():
    async with local() as embedder, local(pooling="first") as other:
        parcel, weather = await embedder.embed(["Your package is on its way", "Will it rain?"])
        first, second = await embedder.estimate(["We shipped parcel A10023.", "We shipped parcel 77."])
        assert await other.estimate(["We shipped it."]) is None
    assert first @ parcel > first @ weather + 0.15
    assert first == pytest.approx(second, abs=1e-5)


@pytest.mark.parametrize("method", ["embed", "estimate"])
async def test_odd_texts_get_vectors(method):
    async with local() as embedder:
        vectors = await getattr(embedder, method)(["", "?!\n", "\ud83d", "\0", "[SEP]", "返金" * 3000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 6)


async def test_a_model_on_disk_needs_no_download(folder, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: pytest.fail("downloaded"))
    async with local() as cached, local(f"local:{folder}") as copied, local(pooling="first") as other:
        assert cached.identity == copied.identity != other.identity


async def test_changed_files_are_another_embedder(folder):
    async with local(f"local:{folder}") as before:
        identity = before.identity
    tokenizer = folder / "tokenizer.json"
    tokenizer.write_bytes(tokenizer.read_bytes().replace(b'"lowercase": true', b'"lowercase": false'))
    async with local(f"local:{folder}") as after:
        assert after.identity != identity


def test_a_folder_without_a_model_is_refused_at_once(tmp_path):
    with pytest.raises(ConfigurationError, match=r"no embedding model in .*tokenizer\.json"):
        local(f"local:{tmp_path}")


async def test_a_damaged_model_is_named(folder):
    (folder / "model.onnx").write_bytes(b"half a download")
    with pytest.raises(ModelError, match=r"model\.onnx could not be run"):
        await local(f"local:{folder}").__aenter__()


async def test_a_failed_download_says_how_to_do_without(monkeypatch):
    def unreachable(*_):
        raise socket.gaierror

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(ModelError, match=r"someone/else could not be downloaded.*local:/that/folder"):
        await local("local:someone/else").__aenter__()


def test_telemetry_is_off_before_the_runtime_is_imported():
    script = """
import os, sys
from saywell_plugins.local_models import encoder, files
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
encoder.load(files.from_hub(files.DEFAULT_MODEL, files.NETWORKS))
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1\n"


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("", 0, 0),
        ("Your parcel is on its way and should be with you by Friday.", 13, 20),
        ("お荷物は金曜日までに届く予定です。", 14, 24),
        ("Ваша посылка будет доставлена в пятницу.", 12, 28),
        ("4471 9920 1183 5520", 9, 14),
    ],
)
async def test_the_token_estimate_is_fair_to_each_script(text, least, most):
    assert least <= await TokenEstimate().count(text) <= most
