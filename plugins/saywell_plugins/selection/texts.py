"""What is embedded for an entry, and the key that it is kept under."""

import re
from hashlib import blake2b

from saywell.records import Entry

_TAG = re.compile(r"\{\{(?P<value>[^{}]*)\}\}|\{%[^{}]*%\}|\{#[^{}]*#\}")
_FIELD = re.compile(r"[\s-]*([^\W\d][\w.]*)")


def texts_of(entry: Entry) -> list[str]:
    """The entry's own text, then each different signal."""
    signals = (signal.strip() for signal in entry.signals)
    return list(dict.fromkeys([without_syntax(entry.text), *filter(None, signals)]))


def without_syntax(template: str) -> str:
    """`Due {{ order.due_date | date }}` becomes `Due order due date`: a field's name tells its subject."""
    return " ".join(_TAG.sub(_words_of, template).split()) or template


def key_of(*texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).hexdigest()


def _words_of(tag: re.Match[str]) -> str:
    field = _FIELD.match(tag["value"] or "")
    if not field or field[1].startswith(("std.customer", "std.agent")):
        return " "
    return re.sub(r"^std\.\w+\.|[._]", " ", field[1])
