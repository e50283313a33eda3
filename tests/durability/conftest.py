import pytest

from tests.support.postgres import postgres_server, postgres_url  # noqa: F401


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/sessions.db"
