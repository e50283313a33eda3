"""Running an ONNX sentence encoder."""

import os
import re
from hashlib import file_digest, shake_128
from threading import Lock
from typing import Any, Literal

import numpy as np
from cachetools import LRUCache, cached
from tokenizers import Tokenizer

from saywell import ModelError
from saywell.records import digest
from saywell_plugins.local_models.files import ModelFiles
from saywell_plugins.local_models.lexicon import Floats, Lexicon

WINDOW = 128
"""Tokens read at once. Sentence encoders are trained on no more."""
MAX_CHARACTERS = 4000
"""Of a longer text, the start and the end are read: that is where people say what they want."""

_PUNCTUATION = re.compile(r"""[.,;:!?'’"()-](?!\d)""")
"""It costs as much to read as a word does, and the vector is no better for it."""
_LONG_REFERENCE = re.compile(r"#?\b[^\W\d]{0,4}\d{6,}\b", re.ASCII)
"""An order or account number costs as much as four or five words, and says nothing of the subject."""
_FIGURES = re.compile(r"\b[^\W\d]{0,4}\d[0-9A-Za-z]*", re.ASCII)
"""Amounts and references, whose pieces mean nothing. ASCII, since Chinese puts no space before a number."""


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        self._session = _open_session(files)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._unknown = self._tokens("\U0002a6d6")  # a letter too rare for any vocabulary
        commonest, *_ = _words(self._tokens("the"))
        self.lexicon = Lexicon(self._read_alone, commonest, self._tokenizer.get_vocab_size())
        with files.network.open("rb") as network, files.tokenizer.open("rb") as tokenizer:
            self.fingerprint = digest(*(file_digest(f, "sha256").digest() for f in (network, tokenizer)))

    def encode(self, text: str, pooling: Literal["mean", "first"]) -> Floats:
        windows = [self._run(ids) for ids in self._windows(text)]
        vector = sum(_words(tokens).sum(axis=0) if pooling == "mean" else tokens[0] for tokens in windows)
        return _unit(vector if text.isascii() else self._with_unknown_letters(_unit(vector), text))

    def words_in(self, text: str) -> set[int]:
        """The tokens from which to estimate it."""
        return set(_words(self._tokens(_FIGURES.sub(" ", text))))

    def _with_unknown_letters(self, vector: Floats, text: str) -> Floats:
        """The network reads them all as one token, so any two texts in their script would seem the same."""
        letters = set(filter(str.isalpha, _ends(text)))
        unknown = [one for one in letters if not one.isascii() and self._tokens(one) == self._unknown]
        if not unknown:
            return vector
        hashes = [np.frombuffer(shake_128(one.encode()).digest(len(vector)), np.int8) for one in unknown]
        share = len(unknown) / len(letters)
        return (1 - share) * vector + share * _unit(np.sum(hashes, axis=0))

    def _read_alone(self, token: int) -> Floats:
        markers = self._tokens("")
        return _unit(_words(self._run([*markers[:-1], token, *markers[-1:]]))[0])

    def _tokens(self, text: str) -> list[int]:
        text = _ends(text).encode(errors="replace").decode()
        text = " ".join(_PUNCTUATION.sub(" ", _LONG_REFERENCE.sub(" ", text).strip() or text).split())
        return self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids

    def _windows(self, text: str) -> list[list[int]]:
        if len(ids := self._tokens(text)) <= WINDOW:
            return [ids]
        opening, *body, closing = ids
        parts = np.array_split(body, -(-len(body) // (WINDOW - 2)))
        return [[opening, *part, closing] for part in parts]

    def _run(self, tokens: list[int]) -> Any:
        """A vector for each token."""
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (output,) = self._session.run([self._output], {name: inputs[name] for name in self._inputs})
        return output.reshape(-1, output.shape[-1])


def _ends(text: str) -> str:
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[-half:]}"


def _words(tokens: Any) -> Any:
    """Without the opening and closing markers, which are much alike in all texts and so blur short ones."""
    return tokens[1:-1] if len(tokens) > 2 else tokens


def _unit(vectors: Any) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), dtype=np.float32)


def _version(files: ModelFiles) -> object:
    return files, files.network.stat().st_mtime_ns, files.tokenizer.stat().st_mtime_ns


@cached(LRUCache(maxsize=2), key=_version, lock=Lock())
def load(files: ModelFiles) -> Encoder:
    """An encoder never changes, so all the servers of a process share it."""
    try:
        return Encoder(files)
    except Exception as error:
        raise ModelError(
            f"{files.network} could not be run as a sentence encoder ({error}): if the model's files are "
            "damaged, delete them and fetch them again."
        ) from error


def _open_session(files: ModelFiles) -> Any:
    # ONNX Runtime reports to Microsoft unless it finds this when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    # A sentence is too small a job to share, and idle pool threads spin.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
