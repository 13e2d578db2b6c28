import pytest

from advisor.tuning.rows import Rows
from tests.samples import make_dataset


@pytest.fixture(scope="session")
def rows():
    return Rows.of(make_dataset(200))
