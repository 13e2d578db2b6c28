import numpy as np
import pytest

from advisor.trials.sandbox import Sandbox


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real user's store."""
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as worker:
        yield worker


@pytest.fixture
def rng():
    return np.random.default_rng(0)
