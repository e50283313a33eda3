"""YAML files: a list of mappings, bare or under `responses`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.columns import plain
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.files import MAX_COLUMNS, MAX_ROWS, read_text, too_big
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Cell, Findings, Row, Table, Unreadable
from saywell_plugins.catalogue_files.values import NOTHING
from saywell_plugins.catalogue_files.yaml_tree import Node, documents

_NOT_TEXT = Unreadable("YAML reads braces, and a colon before a space, as a mapping; put the text in quotes.")


def read(path: Path, options: Options, findings: Findings) -> list[Table]:
    roots = documents(path.name, read_text(path, options.encoding))
    if not roots:
        raise InvalidInputError(f"{path.name} is empty; give it a list of responses, or [] for none.")
    positions: dict[str, int] = {}
    rows = []
    for item in (item for root in roots for item in _items(path.name, root, findings)):
        if isinstance(item.value, dict):
            cells = {positions.setdefault(k, len(positions)): _cell(node) for k, node in item.value.items()}
            rows.append(Row(item.line, {at: cell for at, cell in cells.items() if cell}))
        elif item.value:
            findings.faults.append(f"{path.name}, line {item.line}: start each response with `- template:`.")
        if len(rows) > MAX_ROWS or len(positions) > MAX_COLUMNS:
            raise too_big(path.name, f"{MAX_ROWS:,} responses and {MAX_COLUMNS} different keys")
    return [Table(path.name, list(positions), rows, keyed=True)]


def write(entries: Sequence[Entry]) -> bytes:
    listed = [entry.values for entry in entries]
    return yaml.dump(
        listed, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000, encoding="utf-8"
    )


def _items(file: str, root: Node, findings: Findings) -> Iterator[Node]:
    if isinstance(root.value, dict) and (keys := [key for key in root.value if plain(key) == "responses"]):
        if others := [key for key in root.value if key != keys[0]]:
            findings.notices.append(f"{file}: ignored {', '.join(map(repr, others))}, outside `responses`.")
        root = root.value[keys[0]]
    if not isinstance(root.value, list):
        raise InvalidInputError(
            f"{file}, line {root.line}: expected a list of responses, each starting `- template:`; "
            "for another product's file, name its reader, as in reader='rasa'."
        )
    yield from root.value


def _cell(node: Node) -> Cell:
    if isinstance(node.value, dict):
        return _NOT_TEXT
    if not isinstance(node.value, list):
        return node.value
    items = [item.value for item in node.value if item.value]
    if all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    return next((item for item in items if isinstance(item, Unreadable)), _NOT_TEXT)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    """Unquoted text is trimmed when it is read, and a few words stand for nothing."""
    bare = text == text.strip() and text.replace("\n", "").isprintable() and text.casefold() not in NOTHING
    style = ("|" if "\n" in text else None) if bare else '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)
