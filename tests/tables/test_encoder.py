import pickle

import numpy as np
import pandas as pd
import pytest

from advisor.errors import InputError
from advisor.tables import TableOptions, preview_table


@pytest.mark.parametrize(
    "name",
    [
        *("dates", "currency_thousands", "semicolon_decimal_comma", "missing_spellings", "huge_values"),
        *("numbers_and_words_category", "duplicate_column_names", "pandas_index", "only_boolean_features"),
    ],
)
def test_raw_rows_are_encoded_as_the_table_was(name, inputs, load):
    dataset = load(inputs / f"{name}.csv")
    raw = pd.read_csv(inputs / f"{name}.csv", sep=";" if "semicolon" in name else ",").drop(columns="outcome")
    encoder = pickle.loads(pickle.dumps(dataset.encoder))
    np.testing.assert_allclose(encoder.transform(raw), dataset.values, rtol=1e-14)
    np.testing.assert_allclose(encoder.transform(raw.iloc[:1, ::-1]), dataset.values[:1], rtol=1e-14)


def test_unseen_level_gets_an_unused_code(clean, frame):
    codes = clean.encoder.transform(frame[:3].assign(region=["moon", "WEST", None]))[:, 4]
    np.testing.assert_array_equal(codes, [4, 3, np.nan])


def test_nameless_rows_go_by_position(clean, frame):
    assert np.array_equal(clean.encoder.transform(frame.to_numpy()[:, :-1]), clean.values)


def test_missing_column_is_named(clean, frame):
    with pytest.raises(InputError, match="no column 'spend'"):
        clean.encoder.transform(frame.drop(columns="spend"))


def test_preview_works_with_a_target_that_would_be_refused(frame):
    preview = preview_table(frame.assign(id=range(150))[["id", "plan", "balance"]], TableOptions())
    assert (preview.rows, preview.target) == (150, "balance")
    assert [(column.role, column.examples) for column in preview.columns] == [
        ("ignored", ("0", "1", "2")),
        ("categorical", ("basic", "plus", "premium")),
        ("numeric", ("1633.22", "3719.48", "3715.08")),
    ]
