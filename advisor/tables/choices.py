"""Matches the user's options to the table's columns, and picks the target if none is given."""

from dataclasses import dataclass

from advisor.errors import InputError
from advisor.files.names import NameFinder
from advisor.files.notices import Notice
from advisor.files.table import RawTable, filled
from advisor.table_options import TableOptions
from advisor.tables.encoding import Role
from advisor.text import option, quoted

TARGET_NAMES = ("target", "class", "label", "y")


@dataclass(frozen=True)
class Choices:
    target: str
    stated: dict[str, Role]
    group: str | None
    time: str | None
    weight: str | None
    notices: tuple[Notice, ...]


def resolve_options(table: RawTable, options: TableOptions) -> Choices:
    """Values that the options gave must have become columns by now."""
    if not table.n_rows:
        raise InputError("no_rows", "The table has no rows of data, at most a header. Check that the export finished.")
    if len(table.names) < 2:
        raise InputError(
            "no_usable_columns",
            f"The table has only one column, {quoted(table.names[0])}. It needs a target and features, "
            "separated by commas, semicolons or tabs, with no quotes around whole lines.",
        )
    finder = NameFinder(table.names)
    group = None if options.group is None else finder.find(str(options.group), option("group"))
    time = None if options.time is None else finder.find(str(options.time), option("time"))
    weight = None if options.weight is None else finder.find(str(options.weight), option("weight"))
    stated: dict[str, Role] = {}
    given: list[tuple[str, Role, tuple[str, ...]]] = [
        ("ignore", "ignored", options.ignore),
        ("categorical", "categorical", options.categorical),
        ("numeric", "numeric", options.numeric),
    ]
    for keyword, role, names in given:
        for name in (finder.find(wanted, option(keyword)) for wanted in names):
            if stated.setdefault(name, role) != role:
                raise InputError(
                    "conflicting_options", f"Column {quoted(name)} is given as {stated[name]} and as {role}. Keep one."
                )
    stated.update({name: "ignored" for name in (group, weight) if name is not None})
    taken = {time, *(name for name, role in stated.items() if role != "categorical")}
    notices: tuple[Notice, ...] = ()
    if options.target is None:
        target, how = _guess_target(table, finder, taken)
        message = f"Took {quoted(target)} as the target, {how}. Give {option('target')} to choose another."
        notices = (Notice("target_guessed", message, target),)
    else:
        target = finder.find(str(options.target), "the target")
    if target == time or stated.get(target) == "ignored":
        raise InputError(
            "conflicting_options",
            f"Column {quoted(target)} is the target, so it can't also be ignored or be the group, time or weight.",
        )
    if (options.task, stated.get(target)) in (("regression", "categorical"), ("classification", "numeric")):
        raise InputError(
            "conflicting_options",
            f"The target {quoted(target)} is given as {stated[target]}, but the task is {options.task}. Keep one.",
        )
    return Choices(target, stated, group, time, weight, notices)


def _guess_target(table: RawTable, finder: NameFinder, taken: set[str | None]) -> tuple[str, str]:
    for usual in TARGET_NAMES:
        for name in finder.matches(usual):
            if name not in taken:
                return name, "because of its name"
    for name, column in zip(reversed(table.names), reversed(table.columns), strict=True):
        if name not in taken and filled(column).any():
            return name, "because it is the last column"
    raise InputError("no_target", f"No column is left to be the target. Give one with {option('target')}.")
