import pytest

# pytester unloads what a test imported, but the C half of PyYAML would keep the classes of the unloaded copy.
import yaml  # noqa: F401
from hypothesis import settings

from kit import Repo

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=150)
settings.register_profile("long", database=None, deadline=None, max_examples=5_000)


def pytest_configure(config):
    settings.load_profile(config.getoption("hypothesis_profile") or "quick")


@pytest.fixture
def repo(pytester, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setenv("COLUMNS", "200")
    (pytester.path / ".git").mkdir()
    return Repo(pytester.path, pytester)
