"""Reading a file, within limits."""

from pathlib import Path

import webencodings  # type: ignore[import-untyped]

from saywell import InvalidInputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
MAX_COLUMNS = 200


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise too_big(path.name, f"{MAX_BYTES // 1_000_000} MB")
    return data


def read_text(path: Path, encoding: str) -> str:
    """The file's text, with every line ending as a line feed."""
    try:
        text: str = webencodings.decode(read_bytes(path), encoding, errors="strict")[0]
    except LookupError:
        raise InvalidInputError(f"{encoding!r} is not an encoding; write it like 'windows-1252'.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"{path.name}, line {line}: this is not {encoding} text; save the file as UTF-8 "
            "(in Excel, 'CSV UTF-8') or name its encoding, as in encoding='windows-1252'."
        ) from None
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def too_big(place: str, limit: str) -> InvalidInputError:
    return InvalidInputError(f"{place} is past the limit of {limit}; split it into smaller files.")
