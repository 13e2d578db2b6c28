import json
from pathlib import Path

import pytest

CASES = {case["file"]: case for case in json.loads((Path(__file__).parent / "inputs/cases.json").read_bytes())}
WARNINGS = {  # any other file must get none
    **{
        name: ["ignored_columns"]
        for name in ("pandas_index", "empty_column", "constant_column", "text_id", "free_text")
    },
    **{name: ["rows_dropped"] for name in ("missing_labels", "na_among_numeric_labels", "one_member_class")},
    "title_rows": ["lines_skipped"],
    "cp1252": ["encoding_guessed"],
    "no_header": ["target_guessed", "no_header"],
    "class_named_na": ["ambiguous_label"],
    "label_variants": ["labels_merged"],
    "target_found_by_name": ["target_guessed"],
    "duplicate_column_names": ["repeated_names"],
    "leaky_column": ["possible_leak"],
    "huge_values": ["huge_values"],
}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case["expect"].get("refused")])
def test_saved_table_reads_as_expected(name, inputs, load):
    expect = CASES[name]["expect"]
    dataset = load(inputs / name, target=CASES[name]["target"])
    assert dataset.n_rows == expect["rows"]
    assert sorted(dataset.class_counts, reverse=True) == expect["class_counts"]
    assert expect.get("columns", {}).items() <= dataset.roles.items()
    assert expect.get("warns_about", "") in " ".join(notice.message for notice in dataset.notices)
    assert [notice.code for notice in dataset.notices] == WARNINGS.get(Path(name).stem, [])
    if twin := expect.get("same_as"):
        assert dataset.content_hash() == load(inputs / twin, target=CASES[twin]["target"]).content_hash()


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"].get("refused")])
def test_refusal_names_the_cause(name, inputs, refusal):
    message = refusal(inputs / name, target=CASES[name]["target"], task="classification").partition(": ")[2]
    assert any(word in message for word in CASES[name]["expect"]["message_has"])


def test_clean_table_has_its_values_and_no_warning(clean):
    assert clean.values[0].tolist() == [29, 45.16, 1633.22, 53.5, 3, 0]
    assert clean.class_names == ("leave", "stay")
    assert clean.notices == ()
