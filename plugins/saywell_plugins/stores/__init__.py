"""Session stores: memory, SQLite and PostgreSQL, on one implementation in SQL."""

from collections.abc import Iterable

from saywell import ConfigurationError
from saywell.contracts import SessionStore
from saywell.plugin import Component, Setup, hookimpl
from saywell_plugins.stores.settings import PostgresSettings, StoreSettings


@hookimpl
def saywell_session_stores() -> Iterable[Component[SessionStore]]:
    yield Component("sqlite", _sqlite, settings=StoreSettings, default=True)
    yield Component("memory", _memory)
    yield Component("postgresql", _postgresql, settings=PostgresSettings)
    yield Component("postgres", _postgresql, settings=PostgresSettings)


def _sqlite(setup: Setup[StoreSettings]) -> SessionStore:
    from saywell_plugins.stores.sqlite import SqliteFile, locate
    from saywell_plugins.stores.store import SqlStore

    return SqlStore(SqliteFile(locate(setup.url, setup.data_dir), setup.settings))


def _memory(setup: Setup[None]) -> SessionStore:
    from saywell_plugins.stores.sqlite import SqliteMemory
    from saywell_plugins.stores.store import SqlStore

    return SqlStore(SqliteMemory(StoreSettings()))


def _postgresql(setup: Setup[PostgresSettings]) -> SessionStore:
    from saywell_plugins.stores.store import SqlStore

    try:
        from saywell_plugins.stores.postgres import Postgres
    except ImportError as error:
        raise ConfigurationError(
            "The PostgreSQL store needs psycopg: install it with `pip install 'saywell[postgres]'`."
        ) from error
    return SqlStore(Postgres(setup.url or "", setup.settings))
