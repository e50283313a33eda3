from enum import IntEnum


class Effort(IntEnum):
    """How much a turn may spend on getting its reply right."""

    MIN = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    MAX = 4

    @property
    def ranks_responses(self) -> bool:
        return self >= Effort.MEDIUM

    @property
    def runs_reviews(self) -> bool:
        return self >= Effort.LOW

    @property
    def retries(self) -> int:
        """How often a turn may be sent back to the writer, by all checks together."""
        return (1, 2, 3, 5, 10)[self]

    @property
    def history_tokens(self) -> int:
        """How long a history may grow before it is compacted."""
        return (24_000, 24_000, 32_000, 48_000, 64_000)[self]


class Weight(IntEnum):
    """How much a rule matters. A HIGH one is in view and judged on every turn."""

    LOW = 0
    MEDIUM = 1
    HIGH = 2
