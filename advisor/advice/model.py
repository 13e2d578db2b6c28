"""A trained model, and its file: one .npz of plain arrays with a JSON card inside."""

import io
import zipfile
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from advisor.advice.quantities import StageName
from advisor.advice.trees import Trees
from advisor.algorithms import Algorithm, select_algorithms
from advisor.errors import StoreError
from advisor.features.description import FEATURE_VERSION, Portfolio
from advisor.knowledge.files import replace_file

MODEL_FORMAT = 2


class Head(BaseModel):
    """One quantity's metamodel. Its trees are `<stage>.<quantity>.centre` and, with an interval, `.log_spread`."""

    inputs: list[str]
    interval_in_spreads: dict[str, list[tuple[float, float]]] = {}  # by metric, for each size band


class Stage(BaseModel):
    """All the metamodels of one stage: with probes, or without."""

    heads: dict[str, Head]
    pay_slope: float  # from the expected gain's margin over the bar, in spreads, to the log-odds that tuning pays
    pay_intercept: float


class AlgorithmCard(BaseModel):
    """What was learned from, for one algorithm."""

    datasets: int
    min_rows: int
    max_rows: int
    max_width: int
    max_classes: int
    gain_shares: list[float]  # the share of the standard search's gain that its first 1, 2, ... trials find
    importances: list[dict[str, float]] = []  # for each size band, the share of the gain that each parameter decides


class Card(BaseModel):
    format: int = MODEL_FORMAT
    feature_version: int = FEATURE_VERSION
    version: str
    datasets: int
    portfolio: Portfolio
    experience: dict[str, AlgorithmCard]  # by algorithm's key
    long_search_slope: float = 0.0  # what a search adds to the standard one's gain, as a share, for each doubling
    stages: dict[StageName, Stage]

    def experience_of(self, algorithm: Algorithm) -> AlgorithmCard | None:
        """A user's own estimator borrows the pace of the tree's searches, which are as long as its own."""
        if algorithm.is_measured:
            return self.experience.get(algorithm.key)
        like = self.experience.get(select_algorithms(["decision_tree"], algorithm.task)[0].key)
        return like and like.model_copy(update={"importances": [{} for _ in like.importances]})


@dataclass(frozen=True)
class Model:
    card: Card
    trees: dict[str, Trees]


def save_model(model: Model, path: Path) -> None:
    """Atomic, and the same bytes for the same model."""
    arrays = {"card": np.frombuffer(model.card.model_dump_json().encode(), dtype=np.uint8)}
    for name, trees in model.trees.items():
        arrays |= {f"{name}/{part}": array for part, array in vars(trees).items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    replace_file(path, buffer.getvalue())


def load_model(path: Path) -> Model:
    try:
        return _load(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise StoreError("model_unreadable", f"Can't read the model {path}: {error}. Run `advisor train`.") from error


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int) -> Model:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        card = Card.model_validate_json(arrays["card"].tobytes())
        if card.format > MODEL_FORMAT:
            raise StoreError("newer_format", f"{path} has format {card.format}. Upgrade tune-advisor.")
        names = {key.partition("/")[0] for key in arrays} - {"card"}
        return Model(card, {n: Trees(*(arrays[f"{n}/{part.name}"] for part in fields(Trees))) for n in names})
