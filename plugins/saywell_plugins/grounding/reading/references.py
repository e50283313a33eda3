"""Links, email addresses, phone numbers and ids: values that are compared character by character."""

import re
from datetime import date
from decimal import Decimal

from saywell_plugins.grounding.reading.values import Key, Meaning, form

_DOMAINS = "com|org|net|io|co|gov|edu|info|app|dev|ai|shop|store|help|example|uk|de|fr|nl|eu|ca|au|ch|br"
_URL_TAIL = r"""(?:[^\s<>"'`()\[\]|]|\([^\s()]{0,80}+\))*"""
_SHORTEST_PHONE = 7
_MASKED = re.compile(r"x{2,}(\d+)", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\W_]+")
_DIGITS = re.compile(r"\d{3,}")
_CALLED_A_CODE = re.compile(
    r"\b(?:code|reference|locator|pnr|seat|gate|room|flat)(?: is)?\W+$", re.IGNORECASE
)


@form(r"(?<![.+-])[\w.+-]{1,64}+@(?P<domain>[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8})")
def email(match: re.Match[str], today: date) -> Meaning:
    key = ("email", match[0].casefold())
    return Meaning("email address", (key,), (key, ("link", match["domain"].casefold())))


@form(
    rf"(?:https?://|www\.|(?<![.-])(?=(?:[a-z0-9-]{{1,63}}+\.){{1,6}}(?-i:{_DOMAINS}|[a-z]{{2,10}}(?=/\w))\b(?!-)))"
    rf"(?P<host>[\w-]++(?:\.[\w-]++)*(?::\d+)?)(?P<rest>[/?#]{_URL_TAIL}(?<![.,;:!?*_]))?"
)
def link(match: re.Match[str], today: date) -> Meaning:
    host, rest = match["host"].casefold().removeprefix("www."), match["rest"] or ""
    whole, page = ("link", host + rest.rstrip("/")), ("link", host + re.split("[?#]", rest)[0].rstrip("/"))
    parts = [key for part in re.findall(r"[\w-]+", rest) if not part.isalpha() for key in _id_offers(part)]
    return Meaning("link", (whole,), (whole, page, ("link", host), *parts))


@form(
    r"(?:\+\d{1,15}+(?:[ .\xa0-]?\(\d{1,4}\)[ .-]?\d{1,8}+)?(?:[ .\xa0-]\d{2,10}+|[ .-]\d(?=[ .-]\d\d)){0,6}"
    r"|(?:1[ -]?)?\(\d{2,5}\)[ .-]?\d{3,8}+(?:[ .-]\d{3,4}+)?"
    r"|(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}"
    r"|0\d{1,4}+(?:[ ./-]\d{2,8}+){1,4}"
    r"|\d{3}-\d\d(?!00)\d\d(?!-))(?![\w:])"
)
def phone(match: re.Match[str], today: date) -> Meaning | None:
    digits = re.sub(r"\(0\)|\D", "", match[0])
    if len(digits) < _SHORTEST_PHONE:
        return None
    seeks, offers = _dialled(digits, has_country=match[0].startswith(("+", "00")))
    return Meaning("phone number", seeks, (*offers, ("id", digits[-4:])))


@form(
    r"(?-i:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?)\b"  # an IBAN
    r"|\d{4}(?: \d{4}){2,4}\b"  # a card
    r"|\d{1,8}+(?:-\d{1,8}+){2,5}(?![\w-])"  # a sort code or an order number
    r"|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b"  # a UUID
    r"|\#\w[\w-]*+"
    r"|(?:0\d++|\d{7,}+)(?![\w%]|[.,:]\d| ?[€$£])"
    r"|(?:(?-i:[A-Z]{1,8}+)|(?!mid|pre|top)[a-z]{1,3})-\d[\w-]*+"
    r"|(?=\w*?\d)(?=\d*+(?-i:[A-Za-z_]))(?!\d++(?:[a-z]{2,5}|(?-i:[a-z]))\b)(?a:\w++(?:-\w*?\d\w*+)*)"
)
def identifier(match: re.Match[str], today: date) -> Meaning | None:
    written = match[0].lstrip("#")
    if written.isalpha():
        return None
    masked = _MASKED.fullmatch(written)
    plain = _squeezed(masked[1] if masked else written)
    seeks: list[Key] = [("id", plain)]
    offers = _id_offers(written)
    if written.isdecimal() and not written.startswith("0"):
        seeks.append(("number", Decimal(written)))
        offers.append(seeks[-1])
    if plain.isdecimal() and len(plain) >= _SHORTEST_PHONE:
        as_phone = _dialled(plain, has_country=False)
        seeks += as_phone[0]
        offers += as_phone[1]
    return Meaning("id", tuple(seeks), tuple(offers))


@form(r"(?-i:[A-Z]{5,12}|\d(?![AP]M)[A-Z]{1,2})(?![\w-]|\.M)")
def word_or_code(match: re.Match[str], today: date) -> Meaning:
    """Such as "WELCOME" or "3D". It is only doubted when it is called a code, a seat or the like."""
    key = ("id", match[0].casefold())
    is_called_one = _CALLED_A_CODE.search(match.string, max(0, match.start() - 24), match.start())
    return Meaning("id", (key,) if is_called_one else (), (key,))


def _squeezed(written: str) -> str:
    return _SEPARATORS.sub("", written).casefold()


def _id_offers(written: str) -> list[Key]:
    """People shorten an id to its digits, or to its last four characters."""
    whole = _squeezed(written)
    shortened = [*_DIGITS.findall(written), *_SEPARATORS.split(written.casefold()), whole[-4:]]
    return [("id", part) for part in dict.fromkeys([whole, *shortened]) if len(part) > 2 or part == whole]


def _dialled(digits: str, *, has_country: bool) -> tuple[tuple[Key, ...], tuple[Key, ...]]:
    """What a phone number seeks and offers, so that it matches with its country code or without."""
    number = digits.lstrip("0")
    whole = ("phone", number)
    if not has_country and not (len(number) == 11 and number.startswith("1")):
        return (whole, ("national", number), ("id", digits)), (whole, ("id", digits))
    national = [number[length:].lstrip("0") for length in (1, 2, 3)]
    return (
        (whole, *(("phone", rest) for rest in national)),
        (whole, ("id", digits), *(("national", rest) for rest in national)),
    )
