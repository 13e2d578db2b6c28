"""Writing to a user's folder so that a crash, or a second writer, spoils nothing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from advisor.errors import StoreError

FOREVER = -1


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.part")
    with unfinished.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


@contextmanager
def locked(home: Path, name: str, wait_seconds: float = FOREVER) -> Iterator[None]:
    """One process or thread at a time. The system frees the lock of one that is killed."""
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(home / f"{name}.lock", timeout=wait_seconds))
        except Timeout:
            raise StoreError("store_busy", "A dataset is being learned. Try again when that has finished.") from None
        except OSError as error:
            message = f"Can't write to {home}: {error.strerror}. Set ADVISOR_HOME to another folder."
            raise StoreError("store_unusable", message) from error
        yield
