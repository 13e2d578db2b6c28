"""What a report needs beside the advice: the file that was asked about, how it was read, and when."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePath

from advisor.algorithms import Shape
from advisor.table_options import CONTROLS, TableOptions
from advisor.tables import Dataset

UNNAMED_FILE = "table.csv"
SETTINGS_FILE = "settings.json"
MAX_PATH_LENGTH = 4096


@dataclass(frozen=True, kw_only=True)
class Origin:
    file: str | None  # None for a frame, a pipe or a request's body
    options: dict[str, str | tuple[str, ...]]  # the table options that read the file the same way again
    shape: Shape
    settings_file: str | None = None
    needs_objects: bool = False  # an estimator, splits or a scorer, which no code to copy can carry
    day: date = field(default_factory=date.today)

    @classmethod
    def of(cls, source: object, dataset: Dataset, options: TableOptions, settings_file: object = None) -> Origin:
        """Values that came as an array are taken to be in a column named after their option."""
        given = {name: value for name in CONTROLS if (value := getattr(options, name)) is not None}
        named = {name: value if _is_named(name, value) else name for name, value in given.items()}
        return cls(
            file=_path(source) if all(_is_named(*each) for each in given.items()) else None,
            options={"target": dataset.target}
            | {name: value for name, value in named.items() if value != () and name != "target"},
            shape=Shape.of(dataset),
            settings_file=_path(settings_file),
        )

    @property
    def file_name(self) -> str | None:
        return PurePath(self.file).name if self.file else None

    @property
    def path(self) -> str:
        return self.file or UNNAMED_FILE


def _is_named(option: str, value: object) -> bool:
    return isinstance(value, str) or CONTROLS[option].repeatable


def _path(source: object) -> str | None:
    if not isinstance(source, str | PurePath) or str(source) in ("", "-") or len(str(source)) > MAX_PATH_LENGTH:
        return None
    return str(source).encode(errors="replace").decode()  # a name on disk need not be valid text
