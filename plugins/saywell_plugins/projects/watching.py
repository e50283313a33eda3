"""Whether files have changed since they were read."""

from pathlib import Path

Stamp = tuple[int, int, int] | None


class Watchlist:
    def __init__(self) -> None:
        self._seen: dict[Path, Stamp] = {}

    def note(self, path: Path) -> Path:
        """Call it before reading the file, so that an edit made meanwhile is not missed."""
        self._seen[path] = _stamp(path)
        return path

    def changes(self) -> dict[Path, Stamp]:
        return {path: now for path, then in list(self._seen.items()) if (now := _stamp(path)) != then}


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
