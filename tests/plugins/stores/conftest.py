import sqlite3
from contextlib import closing
from functools import partial

import pytest

from tests.support.postgres import postgres_server, postgres_url  # noqa: F401


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def sqlite_url(path):
    return f"sqlite:///{path}"


@pytest.fixture(params=["sqlite_url", "postgres_url"])
def url(request):
    """An empty store that several workers can share."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def sql(url, path, request):
    """Runs SQL on the database at `url`, behind the store's back."""

    def on_sqlite(script):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            if script.startswith("SELECT"):
                return connection.execute(script).fetchall()
            return connection.executescript(script)

    if url.startswith("sqlite"):
        return on_sqlite
    return partial(request.getfixturevalue("postgres_server").execute, url=url)
