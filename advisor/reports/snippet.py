"""Code that builds an advised model with plain scikit-learn. A user's names enter it only as string literals."""

from advisor.advice.decision import action_for
from advisor.advice.result import AlgorithmAdvice, DatasetSummary
from advisor.algorithms import ALGORITHMS
from advisor.tables.preparation import MAX_LEVELS
from advisor.text import arguments

_NUMBERS = "make_pipeline(SimpleImputer(strategy='median'), StandardScaler())"
_LEVELS = f"OneHotEncoder(max_categories={MAX_LEVELS}, handle_unknown='infrequent_if_exist', sparse_output=False)"


def _preparation(dataset: DatasetSummary) -> tuple[list[str], list[str]]:
    """Its imports and its lines."""
    categorical = [name for name, role in dataset.columns.items() if role == "categorical"]
    left_out = [name for name, role in dataset.columns.items() if role in ("ignored", "date")]
    imports = [
        "from sklearn.impute import SimpleImputer",
        "from sklearn.pipeline import make_pipeline",
        f"from sklearn.preprocessing import {'OneHotEncoder, ' if categorical else ''}StandardScaler",
    ]
    if not categorical and not left_out:
        return imports, [f"prepare = {_NUMBERS}"]
    dates = "  # turn dates into numbers to use them" if "date" in dataset.columns.values() else ""
    return [*imports, "from sklearn.compose import make_column_transformer"], [
        *([f"categorical = {categorical!r}"] if categorical else []),
        "prepare = make_column_transformer(",
        *([f"    ({_LEVELS}, categorical),"] if categorical else []),
        *([f"    ('drop', {left_out!r}),{dates}"] if left_out else []),
        f"    remainder={_NUMBERS},",
        ")",
    ]


def code_to_copy(row: AlgorithmAdvice, dataset: DatasetSummary) -> str:
    """With the setting to try first, unless the advice is the default. Then that setting is left at hand."""
    algorithm, (imports, preparation) = ALGORITHMS[row.algorithm], _preparation(dataset)
    setting = arguments(row.try_first or {})
    if action_for(row) != "use_default":
        estimator = [f"estimator = {algorithm.estimator}(", *(f"    {argument}," for argument in setting), ")"]
    else:
        fallback = f"# If you search anyway, try first: {', '.join(setting)}"
        estimator = [f"estimator = {algorithm.estimator}()", *([fallback] if setting else [])]
    labels = "the classes, numbered from 0" if algorithm.module == "xgboost" else "the target"
    return "\n".join(
        [
            *sorted([*imports, f"from {algorithm.module} import {algorithm.estimator}"]),
            "",
            *preparation,
            *estimator,
            "model = make_pipeline(prepare, estimator)",
            f"# model.fit(X, y), where y is {labels} and X a frame of the other columns",
        ]
    )
