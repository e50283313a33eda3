from attrs import field, frozen
from attrs.validators import ge, gt, le


@frozen(kw_only=True)
class StoreSettings:
    timeout: float = field(default=30.0, validator=[gt(0), le(3600)])
    """Seconds that a call may take, its wait for the database included."""


@frozen(kw_only=True)
class PostgresSettings(StoreSettings):
    connections: int = field(default=4, validator=[ge(1), le(100)])
    """How many calls may run at once. One more connection listens for other workers."""
    create: bool = True
    """Whether to make the tables in a database that has none."""
