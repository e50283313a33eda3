"""A folder of documents, of which only the changed are read again."""

import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from saywell import SaywellWarning
from saywell_plugins.retrievers.passages import Passage, passages_of

SUFFIXES = (".md", ".markdown", ".txt")
MAX_BYTES = 5_000_000

Stamp = tuple[int, int, int]


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[Path, Stamp] = {}
        self._passages: dict[Path, list[Passage]] = {}

    def __len__(self) -> int:
        return len(self._stamps)

    def read(self) -> tuple[list[Passage], ...]:
        """The passages of each document. Blocks."""
        stamps = dict(sorted(self._documents()))
        self._passages = {
            path: self._passages[path] if self._stamps.get(path) == stamp else self._cut(path, size=stamp[0])
            for path, stamp in stamps.items()
        }
        self._stamps = stamps
        return tuple(self._passages.values())

    def _documents(self) -> Iterator[tuple[Path, Stamp]]:
        for parent, folders, names in os.walk(self._root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                    with suppress(FileNotFoundError):  # it is being replaced
                        status = (path := Path(parent, name)).stat()
                        yield path, (status.st_size, status.st_mtime_ns, status.st_ino)

    def _cut(self, path: Path, size: int) -> list[Passage]:
        # One bad file must not take the others away from customers.
        problem = f"it is over {MAX_BYTES // 1_000_000} MB, so split it"
        if size <= MAX_BYTES:
            try:
                return passages_of(path.relative_to(self._root).as_posix(), path.read_text("utf-8-sig"))
            except UnicodeDecodeError:
                problem = "it is not UTF-8, so save it as that"
            except OSError as error:
                problem = f"it cannot be read ({error.strerror})"
        warnings.warn(f"{path} is left out of the knowledge: {problem}.", SaywellWarning, stacklevel=1)
        return []
