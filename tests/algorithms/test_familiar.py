from copy import deepcopy

import pytest
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from advisor.algorithms import ALGORITHMS, Shape
from advisor.algorithms.catboost_models import made_cloneable, names_own_columns
from advisor.algorithms.familiar import familiar
from advisor.algorithms.own import changed_params, in_built_in_space
from advisor.algorithms.space import fixed_points
from tests.samples import make_dataset

SHAPE = Shape.of(make_dataset())


class CatBoostClassifier:
    """As CatBoost 1.2 has it: only what was set is a parameter, and each reading is a copy."""

    __module__ = "catboost.core"

    def __init__(self, **params):
        self._params = deepcopy(params)

    def get_params(self, deep=True):
        return deepcopy(self._params)


def test_catboost_with_a_list_of_columns_can_be_cloned_also_in_a_pipeline():
    own = CatBoostClassifier(cat_features=["kind"], n_estimators=50, random_seed=3, silent=True)
    with pytest.raises(RuntimeError, match="Cannot clone"):
        clone(own)
    pipeline = make_pipeline(StandardScaler(), own)
    copy = clone(made_cloneable(pipeline))[-1]
    assert changed_params(copy) == {"cat_features": ("kind",), "iterations": 50}
    assert copy.get_params().items() >= {"random_state": 3, "thread_count": 1, "allow_writing_files": False}.items()
    assert pipeline[-1] is own
    assert names_own_columns(own)
    assert not names_own_columns(CatBoostClassifier())


@pytest.mark.parametrize("model", [ExtraTreesClassifier(), HistGradientBoostingRegressor(), CatBoostClassifier()])
@pytest.mark.parametrize("rows", [40, 1000, 300_000])
def test_each_anchor_lies_in_the_space(model, rows):
    algorithm, shape = in_built_in_space(model, model, "classification", "last__"), SHAPE.with_rows(rows)
    space = algorithm.space(shape)
    assert algorithm.name == familiar(model).name
    for anchor in algorithm.anchors(shape):
        assert anchor.keys() == space.keys()
        assert all(space[name].low <= value <= space[name].high for name, value in anchor.items())


@pytest.mark.parametrize("key", ALGORITHMS)
def test_a_value_leads_back_to_itself_through_the_unit_cube(key):
    for dimension in ALGORITHMS[key].space(SHAPE).values():
        values = [dimension.at(unit) for unit in fixed_points(16)[:, 0]]
        assert [dimension.at(dimension.unit_of(value)) for value in values] == values
