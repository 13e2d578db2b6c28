"""Writing to a user's folder so that a crash, a second writer or another account spoils nothing.

The folder may hold other people's files. So each function here takes one file by name, and none sweeps a folder.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from advisor.errors import StoreError

FOREVER = -1
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Can't write to {path}: {error.strerror}. Mend that and try again, or set ADVISOR_HOME elsewhere."
        raise StoreError("store_unusable", message) from error


def replace_file(path: Path, content: bytes) -> None:
    """All or nothing, and readable by this account alone."""
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.part")
    with _changing(path):
        path.parent.mkdir(parents=True, exist_ok=True, mode=PRIVATE_FOLDER)
        unfinished.unlink(missing_ok=True)  # of a killed process that had this one's id
        try:
            with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


def files_named(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob("*") if re.fullmatch(pattern, path.name) and path.is_file())


def unfinished_writes(folder: Path, pattern: str) -> list[Path]:
    """What `replace_file` left if it was killed while writing a file with such a name."""
    return files_named(folder, rf"(?:{pattern})\.\d+\.part")


def remove_files(*paths: Path) -> None:
    for path in paths:
        with _changing(path):
            path.unlink(missing_ok=True)


def make_private(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):  # gone, another account's, or on a read-only disk
            if (mode := stat.S_IMODE(path.stat().st_mode)) & ~stat.S_IRWXU:
                path.chmod(mode & stat.S_IRWXU)


@contextmanager
def locked(home: Path, name: str, wait_seconds: float = FOREVER) -> Iterator[None]:
    """One process or thread at a time. The system frees the lock of one that is killed."""
    with ExitStack() as stack:
        with _changing(home):
            home.mkdir(parents=True, exist_ok=True, mode=PRIVATE_FOLDER)
            try:
                stack.enter_context(FileLock(home / f"{name}.lock", timeout=wait_seconds))
            except Timeout:
                message = "A dataset is being learned. Try again when that has finished."
                raise StoreError("store_busy", message) from None
        yield
