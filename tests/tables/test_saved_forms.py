"""However a generated table is saved, it reads as the same dataset."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

EUROPEAN = str.maketrans(",.", ".,")


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def generate(rng):
    n_rows = int(rng.integers(60, 160))
    makers = {
        "amount": lambda: rng.normal(0, pick(rng, 1, 100, 1e6), n_rows).round(2),
        "count": lambda: rng.integers(0, pick(rng, 2, 50, 900), n_rows).astype(float),
        "région": lambda: rng.choice(["north", "São Paulo", "a, b; c", 'the "east"', "None"], n_rows),
        "day": lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n_rows), unit="D"),
    }
    kinds = rng.choice(list(makers), rng.integers(2, 7))
    frame = pd.DataFrame({f"{kind} {number}": makers[kind]() for number, kind in enumerate(kinds)})
    frame = frame.mask(rng.random(frame.shape) < pick(rng, 0, 0.1))
    classes = pick(rng, ["leave", "stay"], [0, 1], ["high", "low", "none"], [1, 2, 10])
    frame.insert(int(rng.integers(frame.shape[1] + 1)), "outcome", rng.choice(classes, n_rows))
    return frame


def write_column(rng, column, european):
    gap = pick(rng, "", "NA", "?", "null", "#N/A")
    if column.name == "outcome":
        forms = (str, float) if column.dtype.kind == "i" else (str, str.upper, str.title, " {} ".format)
        return [str(pick(rng, *forms)(label)) for label in column]
    if column.dtype.kind == "M":
        spelling = pick(rng, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%dT%H:%M:%SZ")
        return column.dt.strftime(spelling).fillna(gap).tolist()
    if column.dtype.kind == "f":
        form = pick(rng, "{}", "{:,.2f}", "${:,.2f}", "{:.2f} €", "{:.2f}%", "{:.12e}")
        return [gap if np.isnan(x) else form.format(x).translate(EUROPEAN if european else {}) for x in column]
    return column.fillna(gap).tolist()


def save(rng, frame):
    european = pick(rng, False, True)
    rows = [list(frame), *map(list, zip(*(write_column(rng, frame[name], european) for name in frame), strict=True))]
    if pick(rng, False, True):
        rows = [[number - 1 if number else "", *row] for number, row in enumerate(rows)]
    blank = pick(rng, [], [""] * len(rows[0]))
    if pick(rng, False, True):
        rows.insert(rng.integers(1, len(rows)), blank)
    if pick(rng, False, True):
        rows.append(["Total", *[12] * (len(rows[0]) - 1)])
    if pick(rng, False, True):
        rows = [["Monthly report", *blank[1:]], blank, *rows]
    csv.writer(
        text := io.StringIO(),
        delimiter=pick(rng, *",;\t|"),
        lineterminator=pick(rng, "\n", "\r\n", "\r"),
        quoting=pick(rng, csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    ).writerows(rows)
    return pick(rng, bytes, gzip.compress)(text.getvalue().encode(pick(rng, "utf-8", "utf-8-sig", "utf-16", "cp1252")))


@pytest.mark.parametrize("seed", range(150))
def test_any_saved_form_gives_the_same_dataset(seed, load):
    rng = np.random.default_rng(seed)
    frame = generate(rng)
    expected, saved = load(frame), load(save(rng, frame))
    assert saved.feature_names == expected.feature_names
    np.testing.assert_array_equal(saved.values, expected.values)
    assert saved.content_hash() == expected.content_hash() == load(frame.to_parquet()).content_hash()


@pytest.mark.parametrize("seed", range(30))
def test_any_few_rows_are_read_as_they_were_in_the_table(seed, load):
    rng = np.random.default_rng(seed)
    frame = generate(rng)
    dataset = load(frame)
    picked = rng.choice(dataset.n_rows, rng.integers(1, 12))
    rows = frame.iloc[dataset.source_rows[picked], rng.permutation(frame.shape[1])]
    for given in (rows, rows.to_parquet(), rows.to_csv(index=False).encode()):
        np.testing.assert_array_equal(dataset.encoder.transform(given), dataset.values[picked])
