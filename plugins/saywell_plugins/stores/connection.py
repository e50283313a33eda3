"""What the SQL asks of a database. The code that uses a connection runs off the event loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from saywell_plugins.stores.packing import escape, unescape
from saywell_plugins.stores.waiters import Bodies

Row = Sequence[Any]
Announcement = tuple[str, Bodies | None]


class Connection(ABC):
    """One thread's way to the database. Statements take `?` parameters; text is a name, bytes a body."""

    column_types: ClassVar[Mapping[str, str]]
    for_update: ClassVar[str]
    """Ends a SELECT whose rows nobody else may change before the transaction is over."""

    def __init__(self, worker: int) -> None:
        self.worker = worker
        self.announced: list[Announcement] = []

    def run(self, sql: str, *parameters: object) -> list[Row]:
        rows = self._execute(sql, _escaped(parameters))
        return [[unescape(value) if isinstance(value, str) else value for value in row] for row in rows]

    def first(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.run(sql, *parameters)), None)

    def run_each(self, sql: str, rows: Iterable[Row]) -> None:
        self._execute_each(sql, [_escaped(row) for row in rows])

    def announce(self, session_id: str, bodies: Bodies | None = None) -> None:
        """Wake the session's waiting readers once this work is committed."""
        self.announced.append((session_id, bodies))

    def demand_rebuild(self) -> None:  # noqa: B027
        """Note, along with this work, that the next scrub must leave no trace of what it deleted."""

    def is_rival(self, worker: int | None) -> bool:
        """Whether a claim by `worker` stands in this one's way."""
        return worker is not None and worker != self.worker and self._is_alive(worker)

    @abstractmethod
    def perform(self, work: Callable[[], None], *, atomic: bool) -> None:
        """Connect if need be and do the work, which may be started over. Trouble is `StoreError`."""

    @abstractmethod
    def abandon(self) -> None:
        """Called from another thread, to end work that has outlasted its caller's patience."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _execute(self, sql: str, parameters: Row) -> Sequence[Row]: ...

    @abstractmethod
    def _execute_each(self, sql: str, rows: Sequence[Row]) -> None: ...

    @abstractmethod
    def _is_alive(self, worker: int) -> bool: ...


def slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def where(conditions: Mapping[str, object]) -> tuple[str, list[object]]:
    """The conditions whose parameter is not None, as one expression and its parameters."""
    given = {condition: value for condition, value in conditions.items() if value is not None}
    return " AND ".join(given) or "TRUE", list(given.values())


def _escaped(parameters: Row) -> Row:
    return [escape(value) if isinstance(value, str) else value for value in parameters]
