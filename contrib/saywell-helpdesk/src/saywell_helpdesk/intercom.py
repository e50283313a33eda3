"""Intercom's macros, as `GET /macros` lists them."""

from pathlib import Path

from saywell.records import Imported
from saywell_helpdesk.files import json_mentions, read_json
from saywell_helpdesk.importing import Conversion, Options, Reader
from saywell_helpdesk.liquid import to_jinja
from saywell_helpdesk.macros import listed_macros, refuse_if_called_internal, title_signals
from saywell_helpdesk.rich_text import to_text

_FIELDS = {"user.name": "std.customer.name", "admin.name": "std.agent.name"}


def _convert(path: Path, options: Options) -> Imported:
    conversion = Conversion(options, _FIELDS)
    for macro in listed_macros(read_json(path), "data", path, conversion):
        name = str(macro.get("name") or "")
        with conversion.item(path.name, f"macro {name!r}"):
            refuse_if_called_internal(name)
            # The HTML has the addresses of links, which the plain text may lack.
            html = macro.get("body")
            text = to_text(str(html), conversion) if html else str(macro.get("body_text") or "")
            if macro.get("visible_to") == "specific_teams":
                conversion.remark("Imported for every conversation, though only some teams could use it")
            macro_id = f"intercom-{macro['id']}" if macro.get("id") else ""
            conversion.add(to_jinja(text, conversion), id=macro_id, signals=title_signals(name))
    return conversion.result()


READER = Reader(Options, lambda path: json_mentions(path, r'"type"\s*:\s*"macro"'), _convert)
