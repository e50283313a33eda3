"""What is wrong with a project, gathered so that its author hears all of it at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from saywell import ConfigurationError, SaywellError

MAX_SHOWN = 50


class Faults:
    def __init__(self) -> None:
        self._found: list[str] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, place: str, problem: str) -> None:
        self._found += (f"{place}: {problem}" if place else problem).splitlines()

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Note an error raised inside, and go on. Without a place, the error must name its own."""
        try:
            yield
        except SaywellError as error:
            self.add(place, str(error))

    def raise_any(self) -> None:
        if found := list(dict.fromkeys(self._found)):
            more = [f"... and {len(found) - MAX_SHOWN:,} more."] if len(found) > MAX_SHOWN else []
            raise ConfigurationError("\n".join([*found[:MAX_SHOWN], *more]))
