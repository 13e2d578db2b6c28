"""The folder that `advisor tune --out` fills, and the pipeline that `advisor predict` takes from it."""

import csv
import io
import json
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import joblib

from advisor.errors import InputError, writing
from advisor.reports.tuning_plot import score_plot
from advisor.reports.tuning_script import SCRIPT
from advisor.trials.trial import describe_failure
from advisor.tuning.result import TrialResult, Tuning

PIPELINE_FILE = "pipeline.joblib"
ORIGIN_FILE = "origin.json"


def _json(content: object) -> bytes:
    return f"{json.dumps(content, indent=2, default=str)}\n".encode()


def _versions() -> dict[str, str]:
    """Of the packages whose pickles hold for one release only."""
    return {package: version(package) for package in ("tune-advisor", "scikit-learn")}


def _pipeline(tuning: Tuning) -> bytes:
    joblib.dump(tuning.pipeline, buffer := io.BytesIO())
    return buffer.getvalue()


def _settings(tuning: Tuning) -> bytes:
    algorithm = tuning.record
    settings = {
        "algorithm": algorithm.name,
        "estimator": f"{algorithm.module}.{algorithm.estimator}",
        "params": algorithm.fixed | tuning.params,
    }
    return _json(settings)


def _trials(tuning: Tuning) -> bytes:
    own_columns = [name for name in TrialResult.model_fields if name != "params"]
    param_columns = dict.fromkeys(f"param_{name}" for trial in tuning.trials for name in trial.params)
    text = io.StringIO()
    writer = csv.DictWriter(text, ["trial", *own_columns, *param_columns])
    writer.writeheader()
    for number, trial in enumerate(tuning.trials, start=1):
        params = {f"param_{name}": str(value) for name, value in trial.params.items()}
        writer.writerow({"trial": number} | trial.model_dump(mode="json", exclude={"params"}) | params)
    return text.getvalue().encode()


FILES: dict[str, Callable[[Tuning], bytes]] = {
    "settings.json": _settings,
    "result.json": lambda tuning: f"{tuning.model_dump_json(indent=2, ensure_ascii=True)}\n".encode(),
    "trials.csv": _trials,
    "reproduce.py": lambda _: SCRIPT.encode(),
    ORIGIN_FILE: lambda tuning: _json(dict(tuning.source) | {"versions": _versions()}),
    "score_by_time.png": score_plot,
    PIPELINE_FILE: _pipeline,  # last, since it has to be fitted
}


def check_folder(folder: Path) -> None:
    """Refuse, before any time is spent, a folder that can't be written or in which a file would be lost."""
    if taken := [name for name in FILES if os.path.lexists(folder / name)]:
        raise InputError("would_overwrite", f"{folder} already has {taken[0]}. Choose another folder, or empty it.")
    with writing(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        TemporaryFile(dir=nearest).close()


def save_tuning(tuning: Tuning, folder: str | os.PathLike[str]) -> None:
    """Write the pipeline, its settings, the trials, a plot and a script that reproduces the score. None overwrites."""
    folder = Path(folder).expanduser()
    check_folder(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, make in FILES.items():
            if name == "reproduce.py" and not tuning.is_reproducible:
                continue
            content = make(tuning)
            with (folder / name).open("xb") as file:
                file.write(content)


def load_pipeline(folder: Path) -> Any:
    """It is a pickle, which can run any code: the folder must be a trusted one."""
    if not (folder / PIPELINE_FILE).is_file():
        raise InputError("no_pipeline", f"{folder} has no {PIPELINE_FILE}. Give a folder from `advisor tune --out`.")
    try:
        saved = json.loads((folder / ORIGIN_FILE).read_bytes())["versions"]
        others = [(package, saved[package], own) for package, own in _versions().items() if saved[package] != own]
        if not others:
            return joblib.load(folder / PIPELINE_FILE)
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(
            "bad_pipeline", f"The pipeline in {folder} can't be loaded: {describe_failure(error)}"
        ) from error
    package, theirs, own = others[0]
    raise InputError(
        "other_release",
        f"The pipeline in {folder} was saved with {package} {theirs}, and this is {own}. Use that release, or fit it "
        f"again with `advisor tune FILE --settings {folder / 'settings.json'} --trials 1 --out DIR`.",
    )
