"""Arguments that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from advisor.errors import InputError
from advisor.table_options import CONTROLS, Control, TableOptions

if TYPE_CHECKING:
    from advisor.tables import Dataset

File = Annotated[str, Argument(metavar="FILE", help="CSV, TSV, Parquet, xlsx or ARFF; - for standard input.")]
Algorithms = Annotated[
    list[str] | None,
    Option("--algorithm", metavar="NAME", help="Such as svm or lightgbm; `advisor status` lists them. Repeatable."),
]
MetricName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="auc (the default), accuracy, balanced_accuracy, f1, average_precision or log_loss. "
        "In regression rmse (the default), mae or r2.",
    ),
]
Settings = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own settings as the baseline: JSON, or a tuning run's settings.json."),
]
Seed = Annotated[int, Option(metavar="N", help="For the splits.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def takes_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command a flag for each table option, and hands it their values as `table_options`."""

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        given = {name: value for name in CONTROLS if (value := arguments.pop(name)) is not None}
        command(**arguments, table_options=TableOptions(**given))

    signature = inspect.signature(command)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "table_options"]
    parameters = [*own, *(_flag(name, control) for name, control in CONTROLS.items())]
    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def _flag(name: str, control: Control) -> inspect.Parameter:
    flag = Option(
        f"--{name.replace('_', '-')}",
        help=control.help + (" Repeatable." if control.repeatable else ""),
        metavar="|".join(control.choices) or control.metavar,
        rich_help_panel="Reading the table",
        show_default=False,
    )
    annotation = Annotated[list[str] | None, flag] if control.repeatable else Annotated[str | None, flag]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def read_settings(file: Path | None) -> dict[str, Any]:
    from advisor.advice.settings import MAX_SETTINGS_BYTES, parse_settings

    if file is None:
        return {}
    try:
        with file.expanduser().open("rb") as stream:
            return parse_settings(stream.read(MAX_SETTINGS_BYTES + 1), str(file))
    except OSError as error:
        raise InputError("bad_settings", f"Can't open {file}: {error.strerror}. Check the path.") from error


def read_dataset(file: str, options: TableOptions) -> Dataset:
    from advisor.tables import load_dataset

    return load_dataset(sys.stdin.buffer if file == "-" else file, options)
