import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from advisor.errors import InputError, InputWarning
from advisor.tables.reader import TableReader


@pytest.fixture
def reader(clean):
    return TableReader.fitted(clean)


@pytest.mark.parametrize(
    "name",
    [
        *("dates", "currency_thousands", "semicolon_decimal_comma", "missing_spellings", "huge_values", "durations"),
        *("numbers_and_words_category", "duplicate_column_names", "pandas_index", "infinities", "free_text"),
    ],
)
def test_plain_description_gives_the_datasets_values(name, inputs, load):
    path = inputs / f"{name}.csv"
    dataset = load(path)
    reader = TableReader(eval(repr(TableReader.of(dataset).columns), {}))
    assert reader.categorical == tuple(dataset.categorical)
    np.testing.assert_array_equal(reader.fit_transform(io.BytesIO(path.read_bytes())), dataset.values)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(reader)).transform(path), dataset.values)
    assert tuple(reader.get_feature_names_out()) == dataset.feature_names


def test_clone_is_unfitted_and_learns_new_levels(reader, frame):
    assert (reader.n_features_in_, list(reader.feature_names_in_)) == (6, list(frame)[:-1])
    fresh = clone(reader)
    assert not hasattr(fresh, "feature_names_in_")
    with pytest.raises(NotFittedError):
        fresh.transform(frame)
    fresh.fit(frame.assign(plan=["student", "family"] * 75))
    assert fresh.transform(frame[:3].assign(plan=["family", "student", "basic"]))[:, -1].tolist() == [0, 1, 2]


@pytest.mark.parametrize("trained", [bool, int, float, str])
@pytest.mark.parametrize("arriving", [bool, int, float, str])
def test_flag_in_any_form(trained, arriving, frame, load):
    member = frame.plan == "basic"
    dataset = load(frame.assign(plan=member.astype(trained)))
    rows = frame.assign(plan=member.astype(arriving))
    for given in (rows, rows.to_csv(index=False).encode()):
        np.testing.assert_array_equal(TableReader.fitted(dataset).transform(given), dataset.values)


def test_each_row_of_a_file_gives_one(reader, text, clean):
    head, *rows = text.splitlines()
    last = "1,2,3,4,average,basic,stay"
    values = reader.transform("\n".join([head, ",,,,,,", *rows[:3], ",,,,,,", last]).encode())
    assert np.isnan(values).all(axis=1).tolist() == [True, False, False, False, True, False]
    np.testing.assert_array_equal(values[1:4], clean.values[:3])


def test_empty_line_of_a_lone_column_is_a_row(frame, load):
    values = TableReader.fitted(load(frame[["spend", "outcome"]])).transform(b"spend\n1.5\n\n2\n")
    np.testing.assert_array_equal(values.ravel(), [1.5, np.nan, 2])


@pytest.mark.parametrize("n_rows", [1, 2, 3, 5])
def test_short_files(n_rows, reader, frame, clean):
    for start in range(0, 60, 5):
        saved = frame[start : start + n_rows].to_csv(index=False, sep=";", decimal=",").encode()
        np.testing.assert_array_equal(reader.transform(saved), clean.values[start : start + n_rows])


def test_what_cannot_be_read_is_named(reader, frame, load):
    with pytest.raises(InputError, match="'spend' must hold numbers"):
        reader.transform(frame.assign(spend="garbage"))
    with pytest.warns(InputWarning, match="'spend' holds numbers, except for 75 cells such as 'ask'"):
        reader.transform(frame.assign(spend=["1", "ask"] * 75))
    with pytest.warns(InputWarning, match="'plan' has no level"):
        reader.transform(frame.assign(plan="gold"))
    dated = TableReader.fitted(load(frame.assign(seen=pd.date_range("2024-01-01", periods=150))))
    for garbage in ("soon", 19753):
        with pytest.raises(InputError, match="'seen' must hold dates"):
            dated.transform(frame.assign(seen=garbage))


def test_one_row_with_a_gap_and_a_new_level_is_fine(reader, frame):
    row = reader.transform(frame[:1].assign(spend="?", usage=None, plan="gold"))[0]
    np.testing.assert_array_equal(row, [29, np.nan, 1633.22, np.nan, 3, 3])


def test_new_rows_may_use_other_conventions(reader, frame, clean, load):
    commas = frame.assign(spend=frame.spend.astype(str).str.replace(".", ","))
    np.testing.assert_array_equal(reader.transform(commas), clean.values)
    dated = load(frame[["outcome"]].assign(seen=["25/01/1970", "01/02/1970"] * 75))
    assert dated.encoder.transform({"seen": ["01/25/1970", "02/01/1970"]})[:, 0].tolist() == [24, 31]
    assert dated.encoder.transform({"seen": ["02/01/1970"]})[0, 0] == 1


def test_thousands_points_of_the_table_hold_for_new_rows(frame, load):
    dataset = load(frame[["outcome"]].assign(n=["950", "1.200", "7"] * 50).to_csv(index=False), decimal=",")
    assert dataset.encoder.transform(b"n,note\n1.300,a\n").tolist() == [[1300]]


def test_nameless_rows_of_another_width_are_refused(frame, load):
    rows = frame[["spend", "usage"]]
    reader = TableReader.fitted(load(rows.to_numpy(), frame.outcome))
    np.testing.assert_array_equal(reader.transform(rows), rows.to_numpy())
    with pytest.raises(InputError, match="4 columns without names"):
        reader.transform(np.ones((3, 4)))


def test_tables_do_not_import_scikit_learn():
    check = "import sys, advisor.tables; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
