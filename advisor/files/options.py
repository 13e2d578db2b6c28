"""What can be said about a file before it is read."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    sheet: str | None = None
    encoding: str | None = None
    decimal_mark: str | None = None
    # Rows to predict: each one is kept, and the sheet and encoding are only those that the model's table had.
    new_rows: bool = False
