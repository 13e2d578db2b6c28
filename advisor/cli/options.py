"""Arguments that several commands share."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from advisor.tables import Dataset

_TABLE = {"rich_help_panel": "Reading the table", "metavar": "COL", "show_default": False}


def _column_option(help: str) -> Any:
    return Option(help=help, **_TABLE)  # type: ignore[call-overload]


File = Annotated[str, Argument(metavar="FILE", help="CSV, TSV, Parquet, xlsx or ARFF; - for standard input.")]
Target = Annotated[str | None, _column_option("The label. Default: one named target, class, label or y, or the last.")]
Ignore = Annotated[list[str] | None, _column_option("Leave a column out. Repeatable.")]
Categorical = Annotated[list[str] | None, _column_option("Read a column as categories. Repeatable.")]
Numeric = Annotated[list[str] | None, _column_option("Read a column as numbers. Repeatable.")]
Group = Annotated[str | None, _column_option("Keep rows with the same value on one side of every split.")]
Time = Annotated[str | None, _column_option("Train on earlier rows and score on later ones.")]

Algorithms = Annotated[
    list[str] | None,
    Option("--algorithm", metavar="NAME", help="Such as svm or lightgbm; `advisor status` lists all nine. Repeatable."),
]
MetricName = Annotated[str, Option(metavar="NAME", help="auc, accuracy, balanced_accuracy, f1 or average_precision.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def read_dataset(
    file: str, target: Target, ignore: Ignore, categorical: Categorical, numeric: Numeric, group: Group, time: Time
) -> "Dataset":
    from advisor.tables import TableOptions, load_dataset

    options = TableOptions.of(target, ignore, categorical, numeric, group, time)
    return load_dataset(sys.stdin.buffer if file == "-" else file, options)
