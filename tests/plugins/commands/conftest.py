import pytest
from click.testing import CliRunner

from saywell.cli import main
from tests.support.distributions import install  # noqa: F401


@pytest.fixture
def saywell(tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return lambda *arguments, **options: CliRunner().invoke(
        main, arguments, catch_exceptions=False, **options
    )
