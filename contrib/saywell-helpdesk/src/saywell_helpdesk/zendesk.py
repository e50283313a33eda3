"""Zendesk's macros, as `/api/v2/macros.json` lists them, or in a CSV with their actions as JSON."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from saywell import InvalidInputError
from saywell.records import Imported
from saywell_helpdesk.files import json_mentions, mappings, read_json, read_text
from saywell_helpdesk.importing import Conversion, LeftOutError, Options, Reader
from saywell_helpdesk.liquid import to_jinja
from saywell_helpdesk.macros import listed_macros, refuse_if_called_internal, title_signals
from saywell_helpdesk.rich_text import to_text

_FIELDS = {
    "ticket.requester.name": "std.customer.name",
    "current_user.name": "std.agent.name",
    "current_user.first_name": "std.agent.name",
}
_TEXTS = ("comment_value_html", "comment_value")
_MODE = "comment_mode_is_public"
_DYNAMIC = re.compile(r"\{\{\s*(dc\.[\w-]+)\s*\}\}")
# These print a ticket's comments to staff with the private ones among them.
_COMMENTS = re.compile(r"\{[{%][^{}]*\bticket\.(?:latest_)?comment\w*")


@frozen(kw_only=True)
class ZendeskOptions(Options):
    dynamic_content: str | None = None
    """The export of `/api/v2/dynamic_content/items.json`, relative to the file of macros."""


def _convert(path: Path, options: ZendeskOptions) -> Imported:
    conversion = Conversion(options, _FIELDS)
    dynamic = _dynamic_content(path.parent / options.dynamic_content) if options.dynamic_content else {}
    data = list(_csv_macros(path)) if path.suffix.lower() == ".csv" else read_json(path)
    single = data.get("macro", data) if isinstance(data, dict) else data
    for macro in listed_macros(single, "macros", path, conversion):
        title = str(macro.get("title") or "")
        with conversion.item(path.name, f"macro {title!r}"):
            text = _expand(_public_text(macro, title, conversion), dynamic, conversion)
            if quoted := _COMMENTS.search(text):
                raise LeftOutError(f"{quoted[0]} may quote internal notes")
            conversion.add(
                to_jinja(text, conversion),
                id=f"zendesk-{macro['id']}" if macro.get("id") else "",
                note=str(macro.get("description") or "").strip() or None,
                signals=title_signals(title),
            )
    return conversion.result()


def _public_text(macro: dict[str, Any], title: str, conversion: Conversion) -> str:
    if not isinstance(macro.get("actions"), list):
        raise LeftOutError("its actions are not a JSON list, so it may be an internal note")
    actions = [(str(action.get("field")), action.get("value")) for action in mappings(macro["actions"])]
    modes = [value for field, value in actions if field == _MODE]
    if not all(map(_is_true, modes)):
        raise LeftOutError("it is an internal note")
    if not modes:
        refuse_if_called_internal(title)
    if not _is_true(macro.get("active", True)):
        raise LeftOutError("it is not active")
    match macro.get("restriction"):
        case {"type": "User"}:
            raise LeftOutError("it is one person's own macro")
    for field in (field for field, _ in actions if field not in (*_TEXTS, _MODE)):
        conversion.remark(f"Imported without its action {field!r}, which is not run")
    html, plain = ([_comment(v) for field, v in actions if field == name and v] for name in _TEXTS)
    return "\n".join([to_text(text, conversion) for text in html] or plain)


def _comment(value: Any) -> str:
    match value:
        case str(text) | [str(text)] | [str(), str(text)]:  # the pair is a channel and the text
            return text.replace("\r\n", "\n")
    raise LeftOutError("its comment is not text")


def _is_true(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "1", "yes", "active")


def _expand(text: str, dynamic: dict[str, str], conversion: Conversion) -> str:
    expanded, count = _DYNAMIC.subn(lambda found: dynamic.get(found[1], found[0]), text)
    if missing := re.search(r"\{\{-?\s*(dc\.[\w-]+)", expanded):
        raise LeftOutError(f"{missing[1]} is dynamic content, whose text `dynamic_content` does not give")
    if count:
        conversion.remark("Imported with its dynamic content in the default language only")
    return expanded


def _dynamic_content(path: Path) -> dict[str, str]:
    """The text of each item in its default language, by placeholder."""
    data = read_json(path)
    return {
        str(item.get("placeholder")).strip("{} "): str(variant["content"])
        for item in mappings(data.get("items") if isinstance(data, dict) else data)
        for variant in mappings(item.get("variants"))
        if variant.get("locale_id") == item.get("default_locale_id")
        and variant.get("content")
        and _is_true(variant.get("active", True))
    }


def _csv_macros(path: Path) -> Iterator[dict[str, Any]]:
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path)), strict=True))
    except csv.Error as error:
        raise InvalidInputError(f"{path.name} is not CSV ({error}); export it again.") from None
    for raw in rows:
        row = {str(heading).strip().lower(): cell for heading, cell in raw.items()}
        if not row.keys() & {"actions", "actions_json"}:
            raise InvalidInputError(
                f"{path.name} has no `actions` column to tell internal notes from replies."
            )
        try:
            actions = json.loads(row.get("actions_json") or row.get("actions") or "")
        except (ValueError, RecursionError):
            actions = None
        if actions != mappings(actions):
            actions = None
        elif row.get("comment_text") and not any(action.get("field") in _TEXTS for action in actions):
            actions.append({"field": "comment_value", "value": row["comment_text"]})
        active = row.get("active", row.get("status", True))
        yield {**row, "id": row.get("id") or row.get("macro_id"), "active": active, "actions": actions}


READER = Reader(
    ZendeskOptions, lambda path: json_mentions(path, r'"actions"\s*:\s*\[\s*\{\s*"field"'), _convert
)
