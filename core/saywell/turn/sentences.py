import re

LONGEST_STOP = 8
"""Characters: a full stop with the quotes and brackets that it closes."""

_END = re.compile(
    r"""
      (?<=\S) (?=[^\S\n]*\n\s*\S)                      # a line ends
    | (?<!\b\w) [.!?…]["'”’)\]]* (?=\s+(?P<next>\S))   # a stop, but not after an initial
    | [。！？][」』）”]* (?=\s*[^\s」』）”])
    """,
    re.VERBOSE,
)


def first_sentence_end(text: str, start: int = 0) -> int | None:
    """Where the first sentence ends, once the next has begun. "Jan. 5" and "p.m. on" stay whole."""
    for end in _END.finditer(text, start):
        following = end["next"]
        if following is None or not (following.islower() or following.isdigit()):
            return end.end()
    return None
