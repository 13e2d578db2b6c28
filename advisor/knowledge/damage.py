"""A part of the user's store that can't be read. It is skipped and reported, never taken for absent."""

import logging
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Damage:
    path: str
    message: str  # names the file and the way out
    dataset: str = ""  # the content hash of the dataset concerned, if there is one


@cache
def warn_once(damage: Damage) -> None:
    """For readers that carry on without it. With no logging set up, this goes to standard error."""
    logging.getLogger("advisor").warning("%s", damage.message)
