import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

from advisor.errors import InputError
from advisor.files import limits, sources
from advisor.tables import TableOptions, load_dataset

ARFF_HEAD = """% churn
@RELATION churn
@attribute tenure integer
@attribute spend numeric
@attribute balance real
@attribute usage numeric
@attribute region {west,east,south,north}
@attribute plan string
@attribute outcome {stay,leave}
@data
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


FORMS = {
    "gzip": lambda frame, text: gzip.compress(text.encode()),
    "binary stream": lambda frame, text: io.BytesIO(text.encode()),
    "text stream": lambda frame, text: io.StringIO(text),
    "parquet": lambda frame, text: frame.to_parquet(),
    "parquet with index": lambda frame, text: frame.set_axis(frame.index.to_numpy() ** 2).to_parquet(),
    "parquet categories": lambda frame, text: frame.astype({"plan": "category", "outcome": "category"}).to_parquet(),
    "xlsx": lambda frame, text: workbook(about=[["Notes"]], data=[["Title"], [], list(frame), *frame.values.tolist()]),
    "arff": lambda frame, text: ARFF_HEAD + text.partition("\n")[2],
    "pandas": lambda frame, text: frame,
    "nullable": lambda frame, text: frame.convert_dtypes(),
    "arrow-backed": lambda frame, text: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame, text: frame.astype(object),
    "all text": lambda frame, text: frame.astype(str),
    "polars": lambda frame, text: pl.from_pandas(frame),
    "polars categories": lambda frame, text: pl.from_pandas(frame).cast({"plan": pl.Categorical}),
    "arrow": lambda frame, text: pa.Table.from_pandas(frame),
    "records": lambda frame, text: frame.to_dict("records"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_dataset(form, frame, text, load, clean):
    dataset = load(FORMS[form](frame, text))
    assert (dataset.content_hash(), dataset.roles) == (clean.content_hash(), clean.roles)


@pytest.mark.parametrize("convert", [lambda x: x, pd.DataFrame.to_numpy, lambda x: x.to_numpy().tolist()])
@pytest.mark.parametrize("convert_labels", [lambda y: y, list, lambda y: y.to_frame(), pl.from_pandas])
def test_features_and_labels_can_come_apart(convert, convert_labels, frame, load, clean):
    labels = frame.pop("outcome")
    assert load(convert(frame), convert_labels(labels)).content_hash() == clean.content_hash()


def test_sparse_matrix_keeps_its_zeros(load):
    dense = np.random.default_rng(0).integers(0, 3, (40, 5))
    assert np.array_equal(load(scipy.sparse.csr_array(dense), [0, 1] * 20).values, dense)


def test_callers_frame_is_left_alone(frame, load):
    frame.loc[3, "spend"] = np.inf
    before = frame.copy()
    load(frame).values[:] = 0
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [(word, "cp1252") for word in ("São Paulo", "€", "£ 5 × ½", "Größe", "“west”", "é")]  # noqa: RUF001
    + [(word, code) for word in ("é", "€", "56 ℃, 74 ㎡", "東京", "Лоб", "👩‍🔬 ✅") for code in ("utf-8", "utf-16")],
)
def test_text_is_decoded(word, encoding, frame, load):
    saved = frame.replace({"stay": word}).to_csv(index=False).encode(encoding)
    assert word in load(saved).class_names


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_first_accent_may_come_late(encoding, text, load):
    saved = text + text.partition("\n")[2] * 60 + "1,2,3,4,west,plus,décès\n" * 5
    assert "décès" in load(saved.encode(encoding)).class_names


def test_arff_dates_and_gaps(load):
    rows = "".join(f"2024-01-{day % 28 + 1:02},{day % 7 or '?'},{day % 2}\n" for day in range(40))
    head = "@relation r\n@attribute seen date 'yyyy-MM-dd'\n@attribute n real\n@attribute outcome {0,1}\n@data\n"
    dataset = load(head + rows)
    assert dataset.roles == {"seen": "date", "n": "numeric"}
    assert np.isnan(dataset.values[:, -1]).sum() == 6


def zipped():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b")
    return saved.getvalue()


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (random.Random(0).randbytes(5000), "binary_file"),
        (bytes(5000), "binary_file"),
        (b"\n \n\n", "empty_file"),
        (b"\xef\xbb\xbf", "empty_file"),
        (b'{"a": [1, 2]}', "unsupported_format: The file is JSON"),
        (zipped(), "unsupported_format: The file is a zip"),
        (gzip.compress(b"a,b\n" * 999, mtime=0)[:30], "unreadable_file: The file starts like gzip"),
        (b"PAR1\x15 cut short", "unreadable_file: The file starts like Parquet"),
        (b"PK\x03\x04 cut short", "unreadable_file"),
        (b"@relation r\n@attribute a real\n@data\n1,2\n", "unreadable_file: The file starts like ARFF"),
        (42, "not_a_table"),
        (np.zeros((2, 2, 2)), "not_a_table"),
        ([[1, 2], [3]], "ragged_row: Row 2"),
        (pd.DataFrame(), "no_rows"),
        (b"a:b\n1:2\n3:4\n", "no_usable_columns: The table has only one column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused(table, expected, refusal):
    assert refusal(table).startswith(expected)


def test_missing_file_and_folder_are_refused(tmp_path, refusal):
    assert refusal(tmp_path / "absent.csv").startswith("file_not_found")
    assert refusal(tmp_path).startswith("unreadable_file")


def test_labels_must_match_the_rows(frame, refusal):
    assert "3 labels for 150 rows" in refusal(frame, [0, 1, 0])


def test_size_is_checked_after_decompression(monkeypatch, text, refusal):
    monkeypatch.setattr(sources, "check_bytes", lambda size: limits.check_bytes(size, 5000))
    assert refusal(gzip.compress(text.encode())).startswith("too_large_bytes")


def test_shape_limits(refusal):
    assert refusal(("1," * 50_000 + "1\n") * 3).startswith("too_large_columns")
    assert refusal("x" * 2_100_000).startswith("too_large_line")
    assert refusal("a,b\n" + "1,2\n" * 10_000_001).startswith("too_large_rows")
    assert refusal(scipy.sparse.csr_array((1_000_000, 1_000))).startswith("too_large_cells")


def test_stray_cell_far_from_a_sheets_table_is_refused(refusal):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ90000"] = 1
    book.save(saved := io.BytesIO())
    assert refusal(saved.getvalue()).startswith("too_large_cells")


def test_damaged_files_are_read_or_refused(text):
    rng = random.Random(0)
    outcomes = set()
    for _ in range(200):
        damaged = bytearray(text.encode()[: rng.choice([60, 200, None])])
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(min(len(damaged), rng.choice([60, 3000])))
            damaged[at : at + rng.randint(0, 4)] = rng.choice([b'"', b",", b"\n", b"\r", b"\0", b"\xe9", b";", b" "])
        try:
            load_dataset(bytes(damaged), TableOptions())
            outcomes.add("read")
        except InputError as error:
            outcomes.add(error.code)
    assert {"read", "ragged_row", "too_few_rows"} <= outcomes
