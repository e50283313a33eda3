"""Liquid, as macros use it, to Jinja. What has no sure equivalent leaves the macro out."""

import re

from saywell_helpdesk.importing import Conversion, LeftOutError, literal

_MARKUP = re.compile(r"(\{\{[^{}]*\}\}|\{%[^{}]*%\})")
_COMMENT_START = re.compile(r"\{%-?\s*comment\s*-?%\}")
_COMMENT_END = re.compile(r"\{%-?\s*endcomment\s*-?%\}")
_PATH = r"[^\W\d][\w.-]*"
_CONSTANT = r"""(?:"[^"]*"|'[^']*'|-?\d+(?:\.\d+)?|true|false)"""
_OUTPUT = re.compile(r"([^\W\d][\w. -]*)(\|.*)?", re.DOTALL)
_FILTER = re.compile(rf"\|\s*(\w+)\s*(?::\s*({_CONSTANT})\s*(?:,\s*({_CONSTANT})\s*)?)?")
_CONDITION = re.compile(rf"({_PATH})(?:\s*(==|!=|<=|>=|<|>|contains)\s*({_CONSTANT}))?")
_FILTERS = {
    ("default", 1): "{} | default({}, true)",
    ("fallback", 1): "{} | default({}, true)",
    ("upcase", 0): "{} | upper",
    ("downcase", 0): "{} | lower",
    ("capitalize", 0): "{} | capitalize",
    ("strip", 0): "{} | trim",
    ("first", 0): "{} | first",
    ("last", 0): "{} | last",
    ("size", 0): "{} | length",
    ("join", 1): "{} | join({})",
    ("replace", 2): "{} | replace({}, {})",
    ("split", 1): "({}).split({})",
}
_BLOCKS = {"if": "if {}", "elsif": "elif {}", "unless": "if not ({})"}
_ENDS = {"else": "else", "endif": "endif", "endunless": "endif"}


def to_jinja(text: str, conversion: Conversion) -> str:
    pieces = _MARKUP.split(_without_comments(text, conversion))
    return "".join(_markup(piece, conversion) if at % 2 else _text(piece) for at, piece in enumerate(pieces))


def _without_comments(text: str, conversion: Conversion) -> str:
    kept, *commented = _COMMENT_START.split(text)
    rests = [_COMMENT_END.split(part, maxsplit=1) for part in commented]
    if any(len(rest) < 2 for rest in rests):
        raise _unknown("{% comment %}")
    if rests:
        conversion.remark("Imported without its Liquid comments")
    return kept + "".join(after for _, after in rests)


def _text(text: str) -> str:
    if unclosed := re.search(r"\{[{%].{0,40}", text):
        raise _unknown(unclosed[0])
    return literal(text)


def _markup(markup: str, conversion: Conversion) -> str:
    is_output, inside = markup.startswith("{{"), markup[2:-2]
    body = inside.strip("-").strip()
    converted = _output(body, conversion) if is_output else _tag(body, conversion)
    if converted is None:
        raise _unknown(markup)
    left, right = "-" * inside.startswith("-"), "-" * inside.endswith("-")
    return f"{markup[:2]}{left} {converted} {right}{markup[-2:]}"


def _output(body: str, conversion: Conversion) -> str | None:
    found = _OUTPUT.fullmatch(body)
    if not found or _FILTER.sub("", filters := found[2] or ""):
        return None
    expression = conversion.field(found[1].strip())
    for name, *given in _FILTER.findall(filters):
        arguments = [_constant(argument) for argument in given if argument]
        if (name, len(arguments)) not in _FILTERS:
            return None
        expression = _FILTERS[name, len(arguments)].format(expression, *arguments)
    return expression


def _tag(body: str, conversion: Conversion) -> str | None:
    name, _, rest = " ".join(body.split(maxsplit=1)).partition(" ")
    if name not in _BLOCKS or not (found := _CONDITION.fullmatch(rest)):
        return _ENDS.get(body)
    field, operator = conversion.field(found[1]), found[2]
    if operator == "contains":
        return _BLOCKS[name].format(f"{_constant(found[3])} in {field}")
    return _BLOCKS[name].format(f"{field} {operator} {_constant(found[3])}" if operator else field)


def _constant(text: str) -> str:
    """Liquid's strings have no escapes, and Jinja's do."""
    return repr(text[1:-1]) if text[0] in "'\"" else text


def _unknown(markup: str) -> LeftOutError:
    return LeftOutError(f"{markup} cannot be converted")
