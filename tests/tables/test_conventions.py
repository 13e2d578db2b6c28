import numpy as np
import pandas as pd
import pytest

from advisor.tables import TableOptions, preview_table
from advisor.text import addressing
from tests.tables.test_formats import workbook


@pytest.fixture
def saved(frame):
    def saved(sep=",", **columns):
        table = frame[["outcome"]].assign(**{name: np.resize(cells, 150) for name, cells in columns.items()})
        return table.assign(cents=(100 * frame.spend).astype(int)).to_csv(index=False, sep=sep)

    return saved


def day(text):
    return np.datetime64(text, "D").astype(int)


@pytest.mark.parametrize("sep", ["\t", ";", ","])
def test_thousands_point_beside_hundreds(sep, saved, load, said):
    table = saved(sep, x=["950", "1.200"])
    assert load(table).values[:2, 0].tolist() == [950, 1200]
    assert "read as 1200. If that is wrong, give the decimal mark in decimal=" in said(load(table))["ambiguous_numbers"]
    for mark, number in ((".", 1.2), (",", 1200)):
        assert (load(table, decimal=mark).values[1, 0], said(load(table, decimal=mark))) == (number, {})


def test_thousands_point_among_columns_with_decimal_points_is_said(saved, load, said):
    assert "'x'" in said(load(saved("\t", x=["950", "1.200"], z=[0.25, 0.5, 1])))["ambiguous_numbers"]


def test_dollars_have_thousands_commas(saved, load, said):
    dataset = load(saved(x=["$950", "$1,200"]))
    assert (dataset.values[1, 0], said(dataset)) == (1200, {})


def test_two_digit_year_may_come_first(saved, load, said):
    table = saved(x=["24/07/12", "24/08/03"])
    assert "date_order=" in said(load(table, time="x"))["ambiguous_dates"]
    stated = load(table, time="x", date_order="ymd")
    assert (stated.times[0], said(stated)) == (day("2024-07-12"), {})


@pytest.mark.parametrize(("form", "doubted"), [("%d/%m/%y", False), ("%m/%d/%y", False), ("%y/%m/%d", True)])
def test_a_run_of_days_shows_its_order(form, doubted, saved, load, said):
    dataset = load(saved(x=pd.date_range("2023-11-05", periods=150).strftime(form)))
    assert (dataset.values[0, 0], "ambiguous_dates" in said(dataset)) == (day("2023-11-05"), doubted)


def test_another_column_settles_the_date_order(saved, load, said):
    dataset = load(saved(x=["07/02/2024", "08/03/2024"], z=["25/02/2024", "01/03/2024", "02/03/2024"]))
    assert (dataset.values[0, 0], said(dataset)) == (day("2024-02-07"), {})


def test_serial_dates_need_a_name_of_a_date(saved, load):
    serials = [45292, 45300.5, 45310]
    table = saved(OrderDate=serials, salary=serials, sales_to_date=serials)
    dataset = load(table)
    assert dataset.roles == {"OrderDate": "date", "salary": "numeric", "sales_to_date": "numeric", "cents": "numeric"}
    assert dataset.values[0, 0] == day("2024-01-01")
    np.testing.assert_array_equal(dataset.encoder.transform(table.encode()), dataset.values)
    assert load(table, numeric="OrderDate").values[0, 0] == 45292


@pytest.mark.parametrize(("word", "encoding"), [("да", "cp1251"), ("łąka", "cp1250"), ("はい", "cp932"), ("是", "gbk")])
def test_code_page_is_named_and_can_be_overruled(word, encoding, frame, load, said):
    table = frame.replace({"stay": word, "west": word})
    saved = table.to_csv(index=False).encode(encoding)
    assert "read as cp1252" in said(load(saved))["encoding_guessed"]
    dataset = load(saved, encoding=encoding)
    assert (word in dataset.class_names, said(dataset)) == (True, {})
    for rows in (saved, table.to_csv(index=False).encode()):
        np.testing.assert_array_equal(dataset.encoder.transform(rows), dataset.values)


@pytest.mark.parametrize("encoding", ["klingon", "zip", "punycode", "utf-8", "a\0"])
def test_wrong_encoding_is_refused(encoding, text, refusal):
    assert refusal(text.replace("stay", "é").encode("cp1252"), encoding=encoding).startswith("bad_encoding")


def test_sheet_by_name_or_number(frame, load, refusal):
    rows = [list(frame), *frame.values.tolist()]
    book = workbook(old=rows[:41], new=rows)
    assert [load(book, sheet=sheet).n_rows for sheet in (None, "New", 2)] == [40, 150, 150]
    assert load(book, sheet="new", decimal=",").content_hash() == load(frame).content_hash()
    assert "Sheets: 'old', 'new'" in refusal(book, sheet="newer")
    assert refusal(frame, sheet="new").startswith("unknown_sheet")
    preview = preview_table(book, TableOptions(target="outcome"))
    assert (preview.sheet, preview.sheets, preview.warnings[0].code) == ("old", ("old", "new"), "sheet_chosen")


def test_preview_shows_a_found_group(frame, rng):
    table = frame.assign(shop=np.arange(150) % 50, outcome=np.tile(rng.integers(0, 2, 50), 3))
    preview = preview_table(table, TableOptions(target="outcome"))
    assert (preview.group, preview.columns[-1].role, preview.warnings[0].code) == ("shop", "ignored", "group_found")


@pytest.mark.parametrize(
    ("interface", "control"), [("python", "group="), ("cli", "--group"), ("http", "the group field")]
)
def test_message_names_the_interfaces_control_and_keeps_the_users_text(interface, control, frame, refusal):
    with addressing(interface):
        assert f"no column '--target' ({control})" in refusal(frame, group="--target")
