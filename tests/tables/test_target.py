import numpy as np
import pytest


@pytest.fixture
def labelled(frame):
    return lambda cells: frame.assign(outcome=np.resize(np.array(cells, dtype=object), 150))


@pytest.mark.parametrize(
    ("cells", "names", "values"),
    [
        (["1", "1.0", "0"], ("0", "1"), (0, 1)),
        (["1", "1.0", "1", "other"], ("1", "other"), ("1", "other")),
        (["0.5", "0.50", "2"], ("0.5", "2"), (0.5, 2)),
        (["Y", "Y", "y", "N"], ("N", "Y"), ("N", "Y")),
        ([">50K", ">50K.", ">50K", "<=50K"], ("<=50K", ">50K"), ("<=50K", ">50K")),
        (["caf\u00e9", "cafe\u0301", "tea"], ("caf\u00e9", "tea"), ("caf\u00e9", "tea")),
        (["None", "mild", "?"], ("None", "mild"), ("None", "mild")),
        (["yes", "no", "NA"], ("no", "yes"), ("no", "yes")),
        (["TRUE", "FALSE"], ("FALSE", "TRUE"), (False, True)),
        (["+", "-"], ("+", "-"), ("+", "-")),
        (["had", "hAd"], ("hAd", "had"), ("hAd", "had")),
    ],
)
def test_classes_of_a_file(cells, names, values, labelled, load):
    dataset = load(labelled(cells).to_csv(index=False))
    assert (dataset.class_names, dataset.class_values) == (names, values)


@pytest.mark.parametrize("values", [(False, True), (1, 2), ("1", "2"), (" a", "b ")])
def test_class_values_are_the_callers_own(values, labelled, load):
    assert repr(load(labelled(values)).class_values) == repr(values)


def test_dropped_rows_are_counted_and_said(labelled, load, said):
    dataset = load(labelled(["rare", None, None, *["a", "b"] * 75]))
    assert dataset.rows_dropped == 3
    assert "2 rows with no label and 1 row in classes of under 5 rows ('rare')" in said(dataset)["rows_dropped"]


def test_target_matches_in_any_case(frame, load):
    assert load(frame, target=" OUTCOME").target == "outcome"


def test_guess_passes_over_columns_with_another_use(frame, load):
    assert load(frame.assign(site=[1, 2] * 75, blank=None), target=None, group="site").target == "outcome"


def test_whole_amounts_are_continuous_unless_the_user_says_not(frame, load, refusal):
    table = frame.assign(outcome=[*range(20)] * 5 + [*range(20, 70)])
    assert refusal(table, task="classification").startswith("continuous_target")
    assert len(load(table, categorical=("outcome",)).class_names) == 20


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([f"${row}.50" for row in range(150)], "continuous_target"),
        ([f"name {row}" for row in range(150)], "target_not_classes"),
        (["a"] * 149 + ["b"], "one_class"),
        (["a", "b", *[None] * 13], "too_few_rows: The table has 20 usable rows (of 150"),
        ([None], "too_few_rows"),
    ],
)
def test_unusable_target_is_refused(cells, expected, labelled, refusal):
    assert refusal(labelled(cells), task="classification").startswith(expected)


def test_class_limit(refusal):
    assert refusal(np.ones((1005, 1)), [f"c{row % 201}" for row in range(1005)]).startswith("too_large_classes")
