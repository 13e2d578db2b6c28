import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

ROWS = np.arange(150)
SHUFFLED = np.random.default_rng(0).permutation(150)


@pytest.fixture
def with_column(frame, load):
    """Loads a CSV whose first column, "x" unless named, repeats the given cells."""

    def with_column(cells, name="x", sep=",", **options):
        table = pd.DataFrame({name: np.resize(np.array(cells, dtype=object), 150), **frame[["plan", "outcome"]]})
        return load(table.to_csv(index=False, sep=sep), **options)

    return with_column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,234.50", "-$3", "($12.00)", "7-"], [1234.5, -3, -12, -7]),
        (["1.234,5 €", "12,5 €", "1.000 €"], [1234.5, 12.5, 1000]),
        (["1\u00a0234,5", "\u22122,25"], [1234.5, -2.25]),
        (["1'234.5", "CHF 3"], [1234.5, 3]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["12.5%", "3 %", "-"], [12.5, 3, np.nan]),
        (["1", "#DIV/0!", "-inf", "None", " 2 "], [1, np.nan, np.nan, np.nan, 2]),
        (["1,5e3", "2,25"], [1500, 2.25]),
        ([f"{weight}.5 kg" for weight in range(30)], [0.5, 1.5]),
    ],
)
def test_written_numbers(cells, numbers, with_column):
    np.testing.assert_array_equal(with_column(cells).values[: len(numbers), 0], numbers)


@pytest.mark.parametrize("cells", [["1.234", "987"], ["1,234", "987"]])
def test_ambiguous_numbers_are_named(cells, with_column, said):
    assert f"'x', '{cells[0]}'" in said(with_column(cells, sep=";"))["ambiguous_numbers"]


def test_other_columns_settle_the_decimal_mark(load, frame, said):
    dataset = load(frame.assign(tenure=["1.234", "987"] * 75).to_csv(index=False, sep=";", decimal=","))
    assert (dataset.values[0, 0], said(dataset)) == (1234, {})


def test_stray_word_among_numbers_is_named(with_column, said):
    assert "'ask Bob'" in said(with_column([*(SHUFFLED[1:] / 2), "ask Bob"]))["unreadable_values"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y", "%d %B %Y"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"),
        "%Y-%m-%d %H:%M:%S UTC",
    ],
)
def test_written_dates(spelling, with_column, said):
    dataset = with_column(pd.date_range("2024-01-31", periods=150, freq="3D").strftime(spelling))
    assert dataset.feature_names[:3] == ("x (days)", "x (month)", "x (weekday)")
    assert dataset.values[:2, :3].tolist() == [[19753, 1, 2], [19756, 2, 5]]
    assert said(dataset) == {}


def test_date_spellings_can_be_mixed(with_column):
    dataset = with_column(["2024-01-31", "31/01/2024 12:00", "1 Feb 2024", "2024-02-01T05:30+05:30"])
    assert dataset.values[:4, 0].tolist() == [19753, 19753.5, 19754, 19754]


def test_ambiguous_dates_are_named(with_column, said):
    assert "'x', '01/02/2024'" in said(with_column(["01/02/2024", "03/04/2024"]))["ambiguous_dates"]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("income", SHUFFLED * 37, "numeric"),
        ("rank", SHUFFLED, "numeric"),
        ("paid", SHUFFLED * 3, "numeric"),
        ("n", ROWS + 1, "ignored"),
        ("CustomerID", SHUFFLED * 37, "ignored"),
        ("order_no", SHUFFLED + 10**17, "ignored"),
        ("email", [f"user{row}@example.com" for row in ROWS], "ignored"),
        ("zip", ["01234", "90210", "10001"], "categorical"),
        ("version", ["1.2.10", "1.3.11", "2.1.12"], "categorical"),
        ("flag", ["x", ""], "categorical"),
        ("term", ["36 months", "60 months"], "categorical"),
        ("unknown", ["NA", "?", ""], "ignored"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_roles(name, cells, role, with_column):
    assert with_column(cells, name).roles[name] == role


@pytest.mark.parametrize(
    ("cells", "codes"),
    [(["west", "West ", "east", "west"], [1, 1, 0, 1]), (["AA", "Aa", "aa"], [0, 1, 2]), (["None", "a"], [0, 1])],
)
def test_level_codes(cells, codes, with_column):
    assert with_column(cells).values[: len(codes), 0].tolist() == codes


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (["1", "2", "3"], "categorical"),
        (SHUFFLED % 50, "categorical"),
        ([*SHUFFLED[1:], "?"], "numeric"),
        (["$1", "$2.50"], "numeric"),
    ],
)
def test_digits_typed_as_text_stay_a_category(cells, role, frame, load):
    assert load(frame.assign(x=np.resize(cells, 150).astype(str))).roles["x"] == role


def test_odd_cell_types(frame, load):
    dataset = load(
        frame.assign(
            wait=pd.to_timedelta(SHUFFLED, unit="h"),
            seen=pd.date_range("2024-01-01", periods=150, tz="Asia/Tokyo"),
            day=pd.date_range("2024-01-01", periods=150).date,
            tags=[["a"], ["b"]] * 75,
            nothing=None,
            maybe=pd.array([True, False, None] * 50),
        )
    )
    assert list(dataset.roles.values())[6:] == ["numeric", "date", "date", "categorical", "ignored", "categorical"]


def test_user_overrules_guesses(frame, load):
    table = frame.assign(id=ROWS, zip=["01234", "90210"] * 75)
    roles = load(table, numeric=("ID", "zip"), categorical=("tenure",), ignore=("plan",)).roles
    assert [roles[name] for name in ("id", "zip", "tenure", "plan")] == ["numeric", "numeric", "categorical", "ignored"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"numeric": ("plan",)}, "not_numeric: Column 'plan'"),
        ({"ignore": ("spnd",)}, "unknown_column: There is no column 'spnd' (ignore=). Did you mean 'spend'?"),
        ({"ignore": ("plan",), "categorical": ("plan",)}, "conflicting_options"),
        ({"group": "outcome"}, "conflicting_options"),
        ({"time": "plan"}, "bad_time_column"),
    ],
)
def test_unusable_options_are_refused(options, expected, frame, refusal):
    assert refusal(frame, **options).startswith(expected)


def test_repeated_names_never_collide(frame, load):
    roles = load(frame.set_axis(["a", "a", "a.1", "a", "", "b", "outcome"], axis=1)).roles
    assert list(roles) == ["a", "a.2", "a.1", "a.3", "Unnamed: 4", "b"]


@pytest.mark.parametrize("cells", [[1e300, *SHUFFLED[1:]], [1, *(SHUFFLED[1:] * 1e-60)]])
def test_held_out_extremes_fit_a_32_bit_float(cells, with_column):
    values = with_column(cells).values
    assert np.abs(StandardScaler().fit(values[1:]).transform(values)).max() < np.finfo(np.float32).max


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1 days 04:12:09", "-1 days +23:00:00", "2 days, 0:00:01.5"], [101529, -3600, 172801.5]),
        (["09:30", "23:59:59", "0:05"], [34200, 86399, 300]),
        (["12:15 AM", "12:15 pm", "1:00\u202fPM"], [900, 44100, 46800]),
        (["45:10", "1:02:03", "9:00"], [2710, 3723, 540]),
        (["1h 30m", "PT45S", "2 days 3 hours"], [5400, 45, 183600]),
    ],
)
def test_durations_and_times_of_day_are_seconds(cells, seconds, frame, load):
    dataset = load(frame.assign(wait=cells * 50).to_csv(index=False))
    assert dataset.values[:3, -1].tolist() == seconds
