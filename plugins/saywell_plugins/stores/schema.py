"""The stored format. A released migration is never edited: a change is a new one at the end."""

from saywell import StoreError
from saywell_plugins.stores.connection import Connection

_FORMAT_1 = """
CREATE TABLE saywell_customers (id TEXT PRIMARY KEY, body {body} NOT NULL);
CREATE TABLE saywell_variables (
    customer_id TEXT NOT NULL REFERENCES saywell_customers ON DELETE CASCADE,
    agent_id TEXT NOT NULL,
    name TEXT NOT NULL,
    body {body} NOT NULL,
    PRIMARY KEY (customer_id, agent_id, name)
);
CREATE TABLE saywell_sessions (
    number {serial},
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    customer_id TEXT REFERENCES saywell_customers,
    created_at DOUBLE PRECISION NOT NULL,
    last_event_at DOUBLE PRECISION,
    next_offset BIGINT NOT NULL DEFAULT 0,
    awaiting_reply BOOLEAN NOT NULL DEFAULT FALSE,
    worker BIGINT,
    ousted_worker BIGINT,
    info {body} NOT NULL,
    working_set {body},
    said {body},
    summary {body}
);
CREATE INDEX saywell_sessions_by_age ON saywell_sessions (created_at, number);
CREATE INDEX saywell_sessions_by_agent ON saywell_sessions (agent_id, created_at, number);
CREATE INDEX saywell_sessions_by_customer ON saywell_sessions (customer_id, created_at, number);
CREATE INDEX saywell_sessions_awaiting ON saywell_sessions (number) WHERE awaiting_reply;
CREATE TABLE saywell_events (
    session BIGINT NOT NULL REFERENCES saywell_sessions ON DELETE CASCADE,
    position BIGINT NOT NULL,
    idempotency_key TEXT,
    body {body} NOT NULL,
    PRIMARY KEY (session, position)
);
CREATE UNIQUE INDEX saywell_events_by_key ON saywell_events (session, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE TABLE saywell_records (
    number {serial},
    turn_id TEXT NOT NULL UNIQUE,
    session BIGINT NOT NULL REFERENCES saywell_sessions ON DELETE CASCADE,
    body {body} NOT NULL
);
CREATE INDEX saywell_records_by_session ON saywell_records (session, number);
CREATE TABLE saywell_pending_uses (
    record {integer} PRIMARY KEY REFERENCES saywell_records ON DELETE CASCADE,
    body {body} NOT NULL
);
CREATE TABLE saywell_uses (
    record BIGINT NOT NULL REFERENCES saywell_records ON DELETE CASCADE,
    response BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (record, response, version)
) {keys_only};
CREATE INDEX saywell_uses_by_response ON saywell_uses (response, record);
CREATE INDEX saywell_uses_by_version ON saywell_uses (version, record);
CREATE TABLE saywell_responses (version TEXT PRIMARY KEY, body {body} NOT NULL);
CREATE TABLE saywell_catalogues (version TEXT PRIMARY KEY, responses {body} NOT NULL, rules {body} NOT NULL);
CREATE TABLE saywell_usage (
    day TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    route TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    reasoning_tokens BIGINT NOT NULL,
    cost DOUBLE PRECISION,
    PRIMARY KEY (day, agent_id, route, model)
)
"""

MIGRATIONS = [_FORMAT_1]


def migrate(db: Connection) -> None:
    """Bring the store to the newest format. The caller's transaction must shut out other migrations."""
    db.run("CREATE TABLE IF NOT EXISTS saywell_format (version INTEGER PRIMARY KEY)")
    [[found]] = db.run("SELECT COALESCE(MAX(version), 0) FROM saywell_format")
    if found > len(MIGRATIONS):
        raise StoreError(
            f"The store is in format {found}, and this Saywell reads up to format {len(MIGRATIONS)}: "
            "upgrade Saywell to open it."
        )
    for version, script in enumerate(MIGRATIONS[found:], found + 1):
        for statement in script.format_map(db.column_types).split(";"):
            db.run(statement)
        db.run("INSERT INTO saywell_format VALUES (?)", version)
