"""Temporary folders that don't outlast their request, nor a service that was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

_PREFIX, _IN_USE = "advisor-request-", "in-use.lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder) / _IN_USE):
        yield Path(folder)


def sweep_scratch_folders() -> None:
    """Remove those that no living process holds."""
    for marker in Path(gettempdir()).glob(f"{_PREFIX}*/{_IN_USE}"):
        with suppress(OSError):  # in use (filelock's Timeout is an OSError), or another user's
            if not marker.parent.is_symlink():
                with FileLock(marker, timeout=0):
                    pass
                shutil.rmtree(marker.parent)
