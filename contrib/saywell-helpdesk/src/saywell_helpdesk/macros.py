"""What Zendesk's and Intercom's macros have in common."""

import re
from pathlib import Path
from typing import Any

from saywell import InvalidInputError
from saywell_helpdesk.importing import Conversion, LeftOutError

_INTERNAL = re.compile(r"\binternal\b|\b(private|agent|staff) (note|comment)|^\W*note\s*[:\]]", re.IGNORECASE)


def listed_macros(data: Any, key: str, path: Path, conversion: Conversion) -> list[dict[str, Any]]:
    """The macros of a page of the vendor's API, of a list of pages, or of a bare list."""
    pages = data if isinstance(data, list) else [data]
    macros = [m for page in pages for m in (page[key] if _is_page(page, key) else [page])]
    if not all(isinstance(m, dict) and m.keys() & {"actions", "body", "body_text"} for m in macros):
        raise InvalidInputError(
            f"{path.name} is not a list of macros, bare or under {key!r}; export it again."
        )
    match pages[-1:]:
        case [{"next_page": str()} | {"meta": {"has_more": True}} | {"pages": {"next": dict() | str()}}]:
            conversion.notice("More pages of macros follow, which the file lacks", path.name)
    return macros


def refuse_if_called_internal(title: str) -> None:
    """For a macro that does not say whether its text is public."""
    if _INTERNAL.search(title):
        raise LeftOutError("its title suggests an internal note")


def title_signals(title: str) -> tuple[str, ...]:
    words = " ".join(title.replace("::", " ").split())
    return (words,) if words else ()


def _is_page(page: Any, key: str) -> bool:
    return isinstance(page, dict) and isinstance(page.get(key), list)
