"""Reading JSON and YAML within limits."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from saywell import InvalidInputError

MAX_BYTES = 50_000_000
MAX_VALUES = 2_000_000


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
    try:
        data = yaml.load(read_text(path), yaml.BaseLoader)
        if _count(data, {}) > MAX_VALUES:
            raise InvalidInputError(f"{path.name} has more than {MAX_VALUES:,} values, counting aliases.")
    except yaml.YAMLError as error:
        raise InvalidInputError(f"{path.name} is not YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InvalidInputError(f"{path.name} is nested too deeply to read.") from None
    return data


def _count(data: Any, counted: dict[int, int]) -> int:
    if isinstance(data, str):
        return 1 + len(data) // 100
    if id(data) not in counted:
        children = data.values() if isinstance(data, dict) else data or ()
        counted[id(data)] = 1 + sum(_count(child, counted) for child in children)
    return counted[id(data)]


def mappings(data: Any) -> list[dict[str, Any]]:
    return [item for item in data if isinstance(item, dict)] if isinstance(data, list) else []
