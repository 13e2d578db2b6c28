"""What the user can say about a table. Python, the command line and HTTP all take their options from here.

It imports nothing heavy, so that --help is instant.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

from advisor.errors import InputError
from advisor.text import listed_names, option, quoted

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

TaskName = Literal["classification", "regression"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Names = str | Iterable[str] | None
type NameOrValues = "str | ArrayLike | None"  # a column, a level of the index, or one value per row


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else () if names is None else tuple(names)


@dataclass(frozen=True)
class Control:
    """An option as a command or a form offers it."""

    help: str
    metavar: str = "COL"
    choices: tuple[str, ...] = ()
    repeatable: bool = False


def _option(help: str, default: Any = None, **control: Any) -> Any:
    return field(default=default, metadata={"control": Control(help, repeatable=default == (), **control)})


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Each entry overrules a guess. One name may stand for a tuple of names."""

    target: NameOrValues = _option("The label. Default: a column named target, class, label or y, or else the last.")
    task: TaskName | None = _option("Default: guessed from the target.", choices=get_args(TaskName))
    ignore: tuple[str, ...] = _option("A column to leave out.", ())
    categorical: tuple[str, ...] = _option("A column to read as categories.", ())
    numeric: tuple[str, ...] = _option("A column to read as numbers.", ())
    group: NameOrValues = _option("Rows with the same value in this column stay on one side of every split.")
    time: NameOrValues = _option("Train on earlier rows by this column, and score on later ones.")
    weight: NameOrValues = _option("The column that says how much each row counts.")
    sheet: str | None = _option("A workbook's sheet, by name or by number from 1.", metavar="NAME")
    encoding: str | None = _option("A text file's encoding, such as cp1251.", metavar="NAME")
    decimal: DecimalMark | None = _option("The decimal mark, for numbers like 1.200.", choices=get_args(DecimalMark))
    date_order: DateOrder | None = _option("The order in dates like 07/02/24.", choices=get_args(DateOrder))

    def __post_init__(self) -> None:
        for name, control in CONTROLS.items():
            value = getattr(self, name)
            if control.repeatable:
                object.__setattr__(self, name, as_names(value))
            elif value is not None and control.metavar == "NAME":
                object.__setattr__(self, name, str(value))
            elif value is not None and control.choices and value not in control.choices:
                choices = listed_names(control.choices)
                message = f"{quoted(str(value))} is no choice for {option(name)}. Give one of {choices}."
                raise InputError("bad_option", message)


CONTROLS: dict[str, Control] = {each.name: each.metadata["control"] for each in fields(TableOptions)}
