import os

# Before any library starts its threads: beside other tests, they spend longer waiting for each other than working.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # starting workers is the tests' main cost, so those that need two ask for them

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real user's store."""
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def rng():
    return np.random.default_rng(0)
