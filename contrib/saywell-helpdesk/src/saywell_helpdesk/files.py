"""Reading JSON and YAML within limits."""

import json
import re
from pathlib import Path
from typing import Any

from saywell import InvalidInputError
from saywell.plugin import YamlNode, parse_yaml

MAX_BYTES = 50_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInputError(
                f"{path.name} is past the limit of {MAX_BYTES // 1_000_000} MB; split it."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path.name} is not UTF-8 text; save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path.name} is not JSON ({error}); export it again.") from None


def json_mentions(path: Path, pattern: str) -> bool:
    """Whether it is a JSON file with this near its start."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(pattern.encode(), file.read(8192)))


def read_yaml(path: Path) -> Any:
    """Every scalar stays text, so that a response of `Yes` is not a boolean."""
    documents = parse_yaml(read_text(path), path.name, max_size=2 * MAX_BYTES)
    if len(documents) > 1:
        raise InvalidInputError(f"{path.name} holds several YAML documents; put each in a file of its own.")
    return _as_typed(documents[0]) if documents else None


def _as_typed(node: YamlNode) -> Any:
    if isinstance(node.value, dict):
        return {key: _as_typed(inner) for key, inner in node.value.items()}
    return node.value if isinstance(node.value, str) else [_as_typed(inner) for inner in node.value]


def mappings(data: Any) -> list[dict[str, Any]]:
    return [item for item in data if isinstance(item, dict)] if isinstance(data, list) else []
