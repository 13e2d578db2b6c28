import pytest

from advisor.metalearning import train


@pytest.fixture(scope="module", autouse=True)
def few_trees():
    with pytest.MonkeyPatch.context() as patch:
        for params in (train.MAIN_TREES, train.MINOR_TREES, train.SPREAD_TREES):
            patch.setitem(params, "rounds", 15)
        yield
