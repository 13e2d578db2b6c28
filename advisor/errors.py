"""The one family of errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class AdvisorError(Exception):
    """A refusal whose message names the cause and the fix. `code` is stable, for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)  # both, so that the error survives pickling between processes
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(AdvisorError, ValueError):
    """The table or an option can't be used."""


class InputWarning(UserWarning):
    """Part of some new rows can't be read, or is unlike the table that the model was made from."""


class StoreError(AdvisorError):
    """The knowledge base or a trained model can't be read or written."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Can't write to {path}: {error.strerror or error}. Choose another place."
        raise InputError("cannot_write", message) from error
