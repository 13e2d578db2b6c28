from dataclasses import replace

import numpy as np
import pytest

from advisor.algorithms import Shape
from advisor.knowledge.families import drawn_in, row_sketch, with_family
from advisor.knowledge.records import DatasetRecord, Provenance
from tests.samples import make_dataset

WHOLE = make_dataset(rows=1000)


def record(dataset, name, **provenance):
    return DatasetRecord(name, Provenance(name=name, **provenance), Shape.of(dataset), row_sketch(dataset))


def family(dataset, name, **provenance):
    known = [record(WHOLE, "sales", family="shop", openml_id=7)]
    return with_family(record(dataset, name, **provenance), known).provenance.family


def test_a_shuffled_sample_with_other_labels_and_column_order_joins(rng):
    sample = WHOLE.take(rng.permutation(1000)[:200])
    assert (
        family(
            replace(
                sample, values=sample.values[:, ::-1], categorical=sample.categorical[::-1], labels=1 - sample.labels
            ),
            "other",
        )
        == "shop"
    )


@pytest.mark.parametrize("name", ["Sales", "sales_v2", "BNG(sales,1000,5)", "sales_seed_3_nrows_2000"])
def test_a_version_joins_by_name(name):
    assert family(make_dataset(seed=1), name) == "shop"


def test_a_copy_joins_by_its_openml_id():
    assert family(make_dataset(seed=1), "other", openml_id=7) == "shop"


def test_an_unrelated_table_starts_a_family_and_a_declared_one_stands():
    assert family(make_dataset(seed=1), "Other Table") == "other-table"
    assert family(WHOLE, "sales", family="mine") == "mine"


def test_a_sample_that_lacks_a_level_joins():
    assert family(replace(WHOLE, values=WHOLE.values - WHOLE.categorical), "other") == "shop"


def test_a_union_draws_its_parts_into_one_family_unless_one_is_fixed():
    parts = [record(WHOLE.take(np.arange(start, 1000, 2)), name, family=name) for start, name in enumerate("ab")]
    union = with_family(record(WHOLE, "all"), parts)
    assert [(moved.provenance.name, moved.provenance.family) for moved in drawn_in(union, parts, set())] == [("b", "a")]
    assert drawn_in(union, parts, {"b"}) == []


def test_short_rows_of_codes_identify_nothing(rng):
    assert row_sketch(replace(WHOLE, values=rng.integers(9, size=(1000, 4)).astype(np.float64))) == ()
