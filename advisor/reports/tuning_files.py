"""The folder that `advisor tune --out` fills."""

import csv
import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile

from advisor.algorithms import ALGORITHMS
from advisor.errors import InputError, writing
from advisor.reports.tuning_plot import score_plot
from advisor.reports.tuning_script import DATA_FILE, reproducing_script, script_data
from advisor.tuning.result import Trial, Tuning


def _settings(tuning: Tuning) -> bytes:
    algorithm = ALGORITHMS[tuning.algorithm]
    settings = {
        "algorithm": algorithm.name,
        "estimator": f"{algorithm.module}.{algorithm.estimator}",
        "params": algorithm.fixed | tuning.params,
    }
    return f"{json.dumps(settings, indent=2)}\n".encode()


def _trials(tuning: Tuning) -> bytes:
    own_columns = [name for name in Trial.model_fields if name != "params"]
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
    "reproduce.py": lambda tuning: reproducing_script(tuning).encode(),
    DATA_FILE: script_data,
    "score_by_time.png": score_plot,
}


def check_folder(folder: Path) -> None:
    """Refuse, before any time is spent, a folder that can't be written or in which a file would be lost."""
    if taken := [name for name in FILES if os.path.lexists(folder / name)]:
        raise InputError("would_overwrite", f"{folder} already has {taken[0]}. Choose another folder, or empty it.")
    with writing(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        TemporaryFile(dir=nearest).close()


def save_tuning(tuning: Tuning, folder: str | os.PathLike[str]) -> None:
    """Write the settings, the trials, a plot, and a script that reproduces the score. No file is overwritten."""
    folder = Path(folder).expanduser()
    check_folder(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in FILES.items():
            with (folder / name).open("xb") as file:
                file.write(content(tuning))
