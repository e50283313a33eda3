"""YAML files: a list of mappings, bare or under `responses`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from saywell import InvalidInputError
from saywell.plugin import YamlNode, dump_yaml, parse_yaml
from saywell_plugins.catalogue_files.columns import plain
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.files import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, read_text, too_big
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Cell, Findings, Row, Table, Unreadable
from saywell_plugins.catalogue_files.values import NOTHING, Verbatim

_NOT_TEXT = Unreadable("YAML reads braces, and a colon before a space, as a mapping; put the text in quotes.")


def read(path: Path, options: Options, findings: Findings) -> list[Table]:
    roots = documents(path, options.encoding)
    if not roots:
        raise InvalidInputError(f"{path.name} is empty; give it a list of responses, or [] for none.")
    positions: dict[str, int] = {}
    rows = []
    for item in (item for root in roots for item in _items(root, findings)):
        if isinstance(item.value, dict):
            cells = {positions.setdefault(k, len(positions)): _cell(node) for k, node in item.value.items()}
            rows.append(Row(item.line, {at: cell for at, cell in cells.items() if cell}))
        elif _cell(item):
            findings.faults.append(f"{item.place}: start each response with `- template:`.")
        if len(rows) > MAX_ROWS or len(positions) > MAX_COLUMNS:
            raise too_big(path.name, f"{MAX_ROWS:,} responses and {MAX_COLUMNS} different keys")
    return [Table(path.name, list(positions), rows, keyed=True)]


def write(entries: Sequence[Entry]) -> bytes:
    return dump_yaml([entry.values for entry in entries], quoted=NOTHING).encode()


def documents(path: Path, encoding: str = "utf-8") -> list[YamlNode]:
    return parse_yaml(read_text(path, encoding), path.name, max_size=2 * MAX_BYTES, is_prose=True)


def _items(root: YamlNode, findings: Findings) -> Iterator[YamlNode]:
    if isinstance(root.value, dict) and (keys := [key for key in root.value if plain(key) == "responses"]):
        if others := [key for key in root.value if key != keys[0]]:
            ignored = ", ".join(map(repr, others))
            findings.notices.append(f"{root.file}: ignored {ignored}, outside `responses`.")
        root = root.value[keys[0]]
    if not isinstance(root.value, list):
        raise InvalidInputError(
            f"{root.place}: expected a list of responses, each starting `- template:`; "
            "for another product's file, name its reader, as in reader='rasa'."
        )
    yield from root.value


def _cell(node: YamlNode) -> Cell:
    if node.fault:
        return Unreadable(node.fault)
    if isinstance(node.value, dict):
        return _NOT_TEXT
    if isinstance(node.value, str):
        return Verbatim(node.value) if node.style == "quoted" else "" if node.is_null else node.value.strip()
    items = [cell for item in node.value if (cell := _cell(item))]
    if all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    return next((item for item in items if isinstance(item, Unreadable)), _NOT_TEXT)
