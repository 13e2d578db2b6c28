import numpy as np
import pandas as pd
import pytest

from advisor.tables import rare_class_notice


def test_category_that_gives_the_label_away(frame, load, said):
    status = frame.outcome.map({"stay": "open", "leave": None})
    assert "'status'" in said(load(frame.assign(status=status)))["possible_leak"]


def test_file_sorted_by_class_is_no_leak(frame, load):
    assert load(frame.sort_values("outcome")).notices == ()


def test_repeated_rows(frame, load, said):
    assert said(load(pd.concat([frame, frame[:50]])))["repeated_rows"].startswith("25% of the rows")


@pytest.mark.parametrize(("name", "form"), [("patient_id", int), ("who", "C{:04}".format)])
def test_repeated_id_is_suggested_as_group_until_it_is_one(name, form, frame, load, said):
    table = frame.assign(**{name: [form(row % 50) for row in range(150)]})
    assert "group=" in said(load(table))["possible_group"]
    grouped = load(table, group=name)
    assert (grouped.groups.tolist(), grouped.roles[name], grouped.notices) == ([*range(50)] * 3, "ignored", ())


def test_rows_without_a_group_stand_alone(frame, load):
    assert load(frame.assign(who=["a", None, "b"] * 50), group="who").groups[:6].tolist() == [0, 2, 1, 0, 3, 1]


def test_rows_without_a_time_are_dropped(frame, load, said):
    dataset = load(frame.assign(when=["2 Jan 1970", None, "1 Feb 1970"] * 50), time="when")
    assert dataset.times.tolist() == [1, 31] * 50
    assert "50 rows with no time" in said(dataset)["rows_dropped"]


def test_a_row_count_can_be_the_time(frame, load):
    assert load(frame.assign(step=range(150)), time="step").times.tolist() == [*range(150)]


def test_rare_class(frame, load, clean):
    assert "'b' has only 4%" in rare_class_notice(load(frame.assign(outcome=["a"] * 144 + ["b"] * 6))).message
    assert rare_class_notice(clean) is None


def test_warnings_stay_short_on_a_wide_table(load):
    labels = np.arange(40) % 2
    dataset = load(
        np.hstack([np.ones((40, 1000)), labels[:, None] + np.random.default_rng(0).random((40, 1000))]), labels
    )
    assert [notice.code for notice in dataset.notices] == ["possible_leak", "ignored_columns"]
    assert max(len(notice.message) for notice in dataset.notices) < 400
