"""A script that reproduces the held-out scores from the user's own file. No text of the user's goes into it."""

SCRIPT = '''\
"""Reproduces the winner's held-out scores that `advisor tune` reported: python reproduce.py [FILE]"""

import json
import sys
from pathlib import Path

from advisor import InputError
from advisor.algorithms import select_algorithms
from advisor.tables import TableOptions, load_dataset
from advisor.trials.candidate import Candidate
from advisor.trials.evaluator import Evaluator
from advisor.trials.metrics import METRICS
from advisor.tuning.held_out import score_held_out
from advisor.tuning.splits import TuningSplits

result, origin = (json.loads(Path(__file__).with_name(name).read_bytes()) for name in ("result.json", "origin.json"))
file = sys.argv[1] if len(sys.argv) > 1 else origin["file"]
if file is None:
    sys.exit("The table did not come from a file. Save it, with its target, and run: python reproduce.py FILE")
try:
    dataset = load_dataset(file, TableOptions(**origin["options"]))
except InputError as error:
    sys.exit(f"{error} To name the table's file, run: python reproduce.py FILE")
if dataset.content_hash() != result["dataset"]["content_hash"]:
    print("This is not the table that was tuned, so the scores will differ.", file=sys.stderr)

splits, metric = TuningSplits.of(dataset, result["seed"]), METRICS[result["metric"]]
algorithm = select_algorithms([result["algorithm"]], result["task"], metric.name)[0]
candidate = Candidate.of(algorithm, splits.shape, metric, result["settings"])
setting = result["params"] if result["results"][0]["improved"] else {}
with Evaluator(dataset) as evaluator:
    scores = score_held_out(evaluator, splits, candidate, setting, metric)
print("default", scores.default.value)
print("tuned", scores.tuned.value)
'''
