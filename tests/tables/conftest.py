from pathlib import Path

import pandas as pd
import pytest

from advisor.errors import InputError
from advisor.tables import TableOptions, load_dataset


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture
def text(inputs):
    return (inputs / "clean.csv").read_text()


@pytest.fixture
def frame(inputs):
    return pd.read_csv(inputs / "clean.csv")


@pytest.fixture(scope="session")
def load():
    """Loads a table with the target "outcome". A str is the file's content."""

    def load(table, labels=None, **options):
        target = "outcome" if labels is None else None
        table = table.encode() if isinstance(table, str) else table
        return load_dataset(table, TableOptions(**{"target": target, **options}), labels)

    return load


@pytest.fixture(scope="session")
def clean(load, inputs):
    return load(inputs / "clean.csv")


@pytest.fixture(scope="session")
def refusal(load):
    """The code and message with which a table is refused."""

    def refusal(table, labels=None, **options):
        with pytest.raises(InputError) as caught:
            load(table, labels, **options)
        return f"{caught.value.code}: {caught.value.message}"

    return refusal


@pytest.fixture(scope="session")
def said():
    return lambda dataset: {notice.code: notice.message for notice in dataset.notices}
