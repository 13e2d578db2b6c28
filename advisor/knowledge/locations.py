"""Where the shipped part and the user's part are kept."""

import json
import os
from pathlib import Path

from platformdirs import user_data_path

from advisor.features.description import Portfolio

PORTFOLIO_FILE = "portfolio.json"


def shipped_folder() -> Path:
    """Inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    inside = package / "metamodels"
    return inside if inside.is_dir() else package.parent / "metamodels"


def home_folder() -> Path:
    return Path(os.environ.get("ADVISOR_HOME") or user_data_path("tune-advisor")).expanduser()


def read_portfolio() -> Portfolio:
    return json.loads((shipped_folder() / PORTFOLIO_FILE).read_text())
