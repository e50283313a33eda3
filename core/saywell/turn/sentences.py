import re

_END = re.compile(
    r"""
      (?<=\S) (?=[^\S\n]*\n\s*\S)                      # a line ends
    | (?<!\b\w) [.!?…]["'”’)\]]* (?=\s+(?P<next>\S))   # a stop, but not after an initial
    | [。！？][」』）”]* (?=\s*[^\s」』）”])
    """,
    re.VERBOSE,
)


def first_sentence_end(text: str) -> int | None:
    """Where the first sentence ends, once the next has begun. "Jan. 5" and "p.m. on" stay whole."""
    for end in _END.finditer(text):
        following = end["next"]
        if following is None or not (following.islower() or following.isdigit()):
            return end.end()
    return None
