"""Reads the target column as classes or as amounts."""

from dataclasses import replace

import numpy as np

from advisor.files.notices import Notice
from advisor.files.table import Column
from advisor.table_options import TaskName
from advisor.tables.amounts import find_amounts
from advisor.tables.classes import find_classes
from advisor.tables.conventions import Conventions
from advisor.tables.encoding import Role
from advisor.tables.labels import Labels
from advisor.tables.roles import read_numbers
from advisor.tables.task_guess import guess_task
from advisor.text import option, quoted


def read_target(
    name: str,
    column: Column,
    *,
    task: TaskName | None,
    stated: Role | None,
    dated: np.ndarray | None,
    conventions: Conventions,
) -> Labels:
    """`stated` is the role that the user gave the column. `dated` flags the rows that have a time, if one is needed."""
    if stated == "categorical":
        return find_classes(name, column, dated, stated=True)
    numbers, notices = read_numbers(name, column, conventions)
    if task == "regression" or stated == "numeric":
        return find_amounts(name, numbers, dated, notices)
    guess = guess_task(name, column, numbers)
    if (task or guess.task) == "regression":
        labels = find_amounts(name, numbers, dated, notices)
    else:
        labels = find_classes(name, column, dated, stated=False)
    values = f"The {guess.n_values:,} different numbers in {quoted(name)} were taken as"
    if labels.task != guess.task:
        notice = Notice(
            "possible_regression",
            f"{values} classes, but look like amounts. If they are, give {option('task', 'regression')}.",
            name,
        )
    elif task is not None or not guess.doubtful:
        return labels
    elif guess.task == "regression":
        notice = Notice(
            "task_guessed", f"{values} amounts. If they name classes, give {option('task', 'classification')}.", name
        )
    else:
        message = (
            f"{values} classes. If they are amounts, such as ratings or counts, give {option('task', 'regression')}."
        )
        notice = Notice("task_guessed", message, name)
    return replace(labels, notices=(*labels.notices, notice))
