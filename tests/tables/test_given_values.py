import numpy as np
import pandas as pd
import pytest

DAYS = pd.date_range("2023-01-01", periods=150, name="day")


@pytest.mark.parametrize("form", [np.asarray, list, pd.Series, pd.Categorical])
def test_groups_as_values(form, frame, load):
    who = np.arange(150) // 5
    given = load(frame, group=form(who))
    assert given.content_hash() == load(frame.assign(who=149 - who), group="who").content_hash()
    assert given.content_hash() != load(frame).content_hash()
    assert list(given.roles) == list(frame)[:-1]


def test_target_as_a_series(frame, load, clean):
    assert load(frame.drop(columns="outcome"), target=frame.outcome).content_hash() == clean.content_hash()


def test_time_as_index_values_or_ignored_column_is_no_feature(frame, load, clean):
    dated = frame.set_index(DAYS)
    datasets = [
        load(dated, time="day"),
        load(dated.to_parquet(), time="day"),
        load(frame, time=DAYS.to_numpy()),
        load(dated.reset_index(), time="day", ignore=("day",)),
    ]
    for dataset in datasets:
        assert dataset.feature_names == clean.feature_names
        assert dataset.times.tolist() == [*range(19358, 19508)]
        assert dataset.content_hash() != clean.content_hash()


def test_saved_range_index_serves_as_the_time(frame, load):
    assert load(frame.rename_axis("step").to_parquet(), time="step").times.tolist() == [*range(150)]


def test_series_is_matched_by_index_and_an_array_by_position(frame, load, refusal):
    table = frame.sort_values("spend")
    rows = table.drop(columns="outcome")
    assert load(rows, frame.outcome).content_hash() == load(table).content_hash()
    assert load(rows, frame.outcome.to_numpy()).labels.tolist() == load(frame).labels.tolist()
    assert "has repeats" in refusal(rows.set_axis(rows.index // 2), frame.outcome.set_axis(frame.index // 2))


def test_wrong_number_of_values(frame, refusal):
    assert refusal(frame, group=[1, 2]).startswith("bad_groups: There are 2 groups for 150 rows")


def test_weights_are_no_feature_and_follow_their_rows(frame, load, clean):
    weights = np.arange(150) / 2
    dataset = load(frame.assign(w=weights), weight="w")
    assert dataset.feature_names == clean.feature_names
    assert dataset.content_hash() == load(frame, weight=weights).content_hash() != clean.content_hash()
    part = dataset.take(np.array([4, 2]))
    assert (part.weights.tolist(), part.source_rows.tolist()) == ([2, 1], [4, 2])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [([1, -1], "negative"), ([1, np.inf], "not finite"), ([0, 0], "all zero"), (["a", "b"], "not numbers")],
)
def test_bad_weights(cells, cause, frame, refusal):
    assert cause in refusal(frame, weight=cells * 75)
