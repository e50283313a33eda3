"""The Embeddings API. A text's vector counts its words, so texts that share words are near."""

import re
from array import array
from base64 import b64encode
from zlib import crc32

from tests.support.wire.responses import error
from tests.support.wire.script import only, require

__all__ = ["error", "read", "vector", "whole"]


def read(body):
    only(body, "model input encoding_format dimensions")
    sizes = [len(text.encode()) for text in body["input"]]  # at worst a token for each byte
    require(0 < len(sizes) <= 2048 and sum(sizes) <= 300_000, "Too many inputs or tokens in one request.")
    require(all(0 < size <= 8192 for size in sizes), "An input is empty or too long.")
    return {"turns": [("user", text) for text in body["input"]]}


def vector(text, dimensions=64):
    counts = [0.01] * dimensions
    for word in re.findall(r"\w+", text.lower()):
        counts[crc32(word.encode()) % dimensions] += 1
    return counts


def whole(answer, body):
    vectors = [vector(text, body.get("dimensions", 64)) for text in body["input"]]
    if body.get("encoding_format") == "base64":
        vectors = [b64encode(array("f", numbers)).decode() for numbers in vectors]
    data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
    return {"object": "list", "model": body["model"], "data": data[::-1]}  # the order is not promised
