"""advisor predict"""

import sys
import warnings
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advisor.cli import options as shared
from advisor.cli.output import show
from advisor.errors import InputError, InputWarning, writing
from advisor.text import printable


def predict(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="From `advisor tune --out`. Load only folders that you trust.")
    ],
    file: shared.File,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the CSV here, not to standard output.")] = None,
) -> None:
    """Predict each row of a file with a tuned pipeline."""
    from advisor.reports.tuning_files import FILES, load_pipeline
    from advisor.reports.tuning_predictions import predictions_csv
    from advisor.trials.pipeline import TablePipeline

    folder, out = folder.expanduser(), out and out.expanduser()
    inputs = [Path(file).expanduser(), *(folder / name for name in FILES)]
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError("would_overwrite", "--out would overwrite the rows or the model. Give it another name.")
    pipeline = load_pipeline(folder)
    if not isinstance(pipeline, TablePipeline):
        raise InputError("no_pipeline", f"{folder} holds your own estimator, which reads no file. Load it with joblib.")
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        text = predictions_csv(pipeline, sys.stdin.buffer if file == "-" else file)
    for warning in caught:
        show(printable(f"Warning: {warning.message}"), stderr=True)
    if out:
        with writing(out):
            out.write_text(text, encoding="utf-8", newline="")
    else:
        sys.stdout.write(text)
