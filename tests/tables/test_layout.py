import numpy as np
import pandas as pd
import pytest

HEADER = "tenure,spend,balance,usage,region,plan,outcome\n"


def with_line(text, number, line):
    lines = text.splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]])


def with_row_names(text):
    return HEADER + "".join(f'"{number}",{line}\n' for number, line in enumerate(text.splitlines()[1:], 1))


EDITS = {
    "export details": lambda text: "Exported by,Ann\nOn,2024-01-31\n\n" + text,
    "comments": lambda text: "# made by a script\n# version 2\n" + text,
    "stated separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "group names": lambda text: "a,a,a,a,b,b,c\n" + text,
    "units": lambda text: with_line(text, 2, "months,EUR,EUR,GB,,,"),
    "blank below header": lambda text: with_line(text, 2, ""),
    "spaces only": lambda text: with_line(text, 50, "   "),
    "bare separators": lambda text: with_line(text, 50, ",,,,,,") + "\n,,,,,,\n",
    "header repeated": lambda text: with_line(text, 140, HEADER.strip()),
    "totals": lambda text: text + "\nTotal,1,2,3,,,\n",
    "totals with a label": lambda text: text + "9,1,2,3,Average,,stay\n",
    "short totals": lambda text: text + "Total,150\n",
    "footnote": lambda text: text + "\nSource: billing system\n",
    "code fence": lambda text: f"```csv\n{text}```\n",
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "trailing separators on rows": lambda text: HEADER + text.removeprefix(HEADER).replace("\n", ",\n"),
    "spaces and quotes": lambda text: text.replace(",", ", ").replace("west", '"west"'),
    "aligned with spaces": lambda text: text.replace(",", "   "),
    "row names from R": with_row_names,
}


@pytest.mark.parametrize("edit", EDITS)
def test_table_is_found(edit, text, load, clean):
    assert load(EDITS[edit](text)).content_hash() == clean.content_hash()


@pytest.mark.parametrize(
    ("number", "line"), [(2, "1,2,3,4,a,b,stay,extra"), (40, "1,2,3"), (140, "a note"), (152, "29,45.16,16")]
)
def test_ragged_row_is_refused_with_its_line(number, line, text, refusal):
    assert refusal(with_line(text, number, line)).startswith(f"ragged_row: Line {number} ")


def test_line_number_counts_titles_blanks_and_line_breaks_in_cells(text, refusal):
    saved = "Title\n\n" + text.replace("west", '"we\nst"', 1)
    assert "Line 90 " in refusal(with_line(saved, 90, "1,2,3"))


@pytest.mark.parametrize("line", ['1,2,3,4,west,plus,"stay', '1,2,3,4,"west,plus,stay'])
@pytest.mark.parametrize("number", [3, 100])
def test_unclosed_quote_is_refused(number, line, text, refusal):
    message = refusal(with_line(text, number, line))
    assert "quote" in message
    assert f"ine {number} " in message


def test_unquoted_decimal_commas_are_refused(text, refusal):
    assert "decimal commas" in refusal(text.replace(".", ","))


@pytest.mark.parametrize("names", [[0, 1, 2, 3, 4, 5, 6], [2019, 2020, 2021, 2022, "region", "plan", "outcome"]])
def test_numbers_can_be_a_header(names, frame, load):
    dataset = load(frame.set_axis(names, axis=1).to_csv(index=False), target=None)
    assert (dataset.n_rows, list(dataset.roles)) == (150, [str(name) for name in names[:-1]])


@pytest.mark.parametrize("header", [True, False])
def test_header_is_told_among_words(header, frame, load, said):
    dataset = load(frame[["region", "plan", "outcome"]].to_csv(index=False, header=header), target=None)
    assert (dataset.n_rows, "no_header" in said(dataset)) == (150, not header)


@pytest.mark.parametrize("header", [True, False])
def test_odd_first_row_is_not_lost(header, frame, load):
    frame = frame.astype(object)
    frame.iloc[0, :5] = [None, None, None, "<5" if header else 5, None]
    assert load(frame.to_csv(index=False, header=header), target=None).n_rows == 150


def test_text_far_down_a_column_of_numbers(load):
    sizes = pd.Series(np.arange(400_000) % 7 * 1000, dtype=object)
    sizes.iloc[-1] = "1,500.5"
    dataset = load(pd.DataFrame({"size": sizes, "outcome": np.arange(400_000) % 2}).to_csv(index=False))
    assert dataset.values[[1, -1], 0].tolist() == [1000, 1500.5]
