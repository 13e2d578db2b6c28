"""The sizes that the reader accepts."""

from advisor.errors import InputError

MIN_ROWS = 30
MAX_BYTES = 2_500_000_000
MAX_SLOW_FORMAT_BYTES = 250_000_000  # workbooks and ARFF are parsed whole, into Python objects
MAX_SLOW_FORMAT_CELLS = 10_000_000
MAX_LINE_BYTES = 2_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 120_000_000
MAX_CLASSES = 200


def check_bytes(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(
            "too_large_bytes",
            f"The file holds more than {limit / 1e6:,.0f} MB uncompressed, the limit for its format. "
            "Use a random sample of its rows, saved as CSV or Parquet.",
        )


def check_shape(n_rows: int, n_columns: int, max_cells: int = MAX_CELLS) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            "too_large_columns",
            f"The table has {n_columns:,} columns and the limit is {MAX_COLUMNS:,}. Keep fewer columns.",
        )
    if n_rows > MAX_ROWS:
        raise InputError(
            "too_large_rows",
            f"The table has {n_rows:,} rows and the limit is {MAX_ROWS:,}. Use a random sample of its rows.",
        )
    if n_rows * n_columns > max_cells:
        raise InputError(
            "too_large_cells",
            f"The table has {n_rows:,} rows by {n_columns:,} columns and the limit is {max_cells:,} cells. "
            "Use a random sample of its rows.",
        )
