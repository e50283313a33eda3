"""Telling a greeting or a farewell, in English, from a message that carries the subject on."""

import re

_COURTESIES = frozenset("hi hello hey morning afternoon evening thanks thank thx cheers bye goodbye".split())  # noqa: SIM905
_PADDING = frozenset(
    """a again all and appreciate are be day else everything fine for good great have help how i i'm is it
    lot many much need needed nice no nope not nothing now ok okay right so that that's that'll the there
    today very was will you your""".split()  # noqa: SIM905
)


def is_small_talk(text: str) -> bool:
    words = set(re.findall(r"[\w']+", text.casefold().replace("’", "'")))
    return bool(words & _COURTESIES) and words <= _COURTESIES | _PADDING
