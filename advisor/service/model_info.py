"""What is known about the model that answers, for the API and the page."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from advisor.advice.registry import active_model, shipped_model
from advisor.knowledge.locations import shipped_folder

EVALUATION_FILE = "evaluation.json"


class Figure(BaseModel):
    """A figure and its bootstrap interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    datasets: int | None = Field(default=None, description="The tables that it is about.")


class Headline(Figure):
    name: str
    style: Literal[".0%", ".2f"] = Field(default=".2f", description="A Python format for its numbers.")


class CalibrationBin(BaseModel):
    predicted: float | None
    observed: float | None
    count: int | None


class TrackRecord(BaseModel):
    """Measured on families of datasets that the model had not seen."""

    model_config = ConfigDict(extra="allow")

    model_version: str | None = None
    datasets: int | None = None
    families: int | None = None
    headline: list[Headline] = []
    algorithms: dict[str, dict[str, dict[str, Figure | None] | None]] = Field(
        default={}, description="By algorithm, then method, then figure. One that too few tables support is absent."
    )
    calibration: list[CalibrationBin] = []


class ModelInfo(BaseModel):
    model_version: str = Field(examples=["3f9a1c0b72de"])
    shipped_version: str = Field(description="It differs once a model of your own is promoted.")
    datasets: int
    measured: dict[str, int] = Field(description="The datasets learned from, for each algorithm.")
    evaluation: TrackRecord | None = Field(description="The shipped model's track record.")


def model_info(home: Path | None) -> ModelInfo:
    card, path = active_model(home).card, shipped_folder() / EVALUATION_FILE
    return ModelInfo(
        model_version=card.version,
        shipped_version=shipped_model().card.version,
        datasets=card.datasets,
        measured={name: experience.datasets for name, experience in card.experience.items()},
        evaluation=TrackRecord.model_validate_json(path.read_bytes()) if path.exists() else None,
    )
