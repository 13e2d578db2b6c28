import pytest

from advisor.tuning.splits import TuningSplits
from tests.samples import make_dataset


@pytest.fixture(scope="session")
def splits():
    return TuningSplits.of(make_dataset(200))
