"""The target of a regression."""

import numpy as np

from advisor.errors import InputError
from advisor.files.notices import Notice
from advisor.tables.labels import Labels, dropped_notices, usable_rows
from advisor.text import counted, option, quoted

MAX_SKEWNESS = 2.0
MAX_OUTLIERS = 10


def find_amounts(
    name: str, numbers: np.ndarray | None, dated: np.ndarray | None, notices: tuple[Notice, ...]
) -> Labels:
    """`notices` are those of reading the numbers."""
    if numbers is None:
        raise InputError(
            "target_not_numeric",
            f"The target {quoted(name)} does not hold numbers, which regression needs. "
            f"Choose another with {option('target')}, or give {option('task', 'classification')}.",
        )
    usable, dropped = usable_rows(name, ~np.isnan(numbers), dated)
    amounts = numbers[usable]
    if (amounts == amounts[0]).all():
        raise InputError(
            "constant_target",
            f"The target {quoted(name)} is constant: it is {amounts[0]:g} in every usable row, so there is nothing to "
            f"predict. Choose another with {option('target')}.",
        )
    notices = (*dropped_notices(name, dropped), *notices, *_shape_notices(name, amounts))
    return Labels(task="regression", usable=usable, values=amounts, notices=notices)


def _shape_notices(name: str, amounts: np.ndarray) -> list[Notice]:
    target = f"The target {quoted(name)}"
    if (zeros := np.mean(amounts == 0)) > 0.5:
        message = (
            f"{target} is zero in {zeros:.0%} of the rows. rmse and r2 suit it; mae rewards a model that always "
            "predicts zero."
        )
        return [Notice("mostly_zero_target", message, name)]
    deviations = amounts - amounts.mean()
    deviations /= np.abs(deviations).max()  # so that no power overflows
    squares = np.square(deviations)
    n_few = int(np.clip(len(amounts) // 50, 1, MAX_OUTLIERS))
    shares = np.sort(np.partition(squares, -n_few)[-n_few:])[::-1].cumsum() / squares.sum()
    fix = (
        "rmse and r2 will mostly measure those rows, and be noisy. "
        f"If a typical row matters more, give {option('metric', 'mae')}."
    )
    if shares[-1] > 0.5:
        rows = counted(int(np.argmax(shares > 0.5)) + 1, "row")
        return [Notice("target_outliers", f"{target} has over half of its variance in {rows}. {fix}", name)]
    if abs(np.mean(squares * deviations)) > MAX_SKEWNESS * squares.mean() ** 1.5:
        return [Notice("skewed_target", f"{target} is skewed, with a long tail of extreme values. {fix}", name)]
    return []
