"""Results go to standard output, progress to standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

LOG_EVERY_SECONDS = 60


def show(renderable: RenderableType, *, stderr: bool = False) -> None:
    from rich.console import Console

    Console(stderr=stderr, markup=False, highlight=False, emoji=False).print(renderable)


@contextmanager
def progress() -> Iterator[Callable[[str, float, float], None]]:
    """A bar with the time left on a terminal; in a log, a line a minute."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, speed_estimate_period=3600, disable=not console.is_terminal) as bars:
        task, current, logged = bars.add_task("Starting", total=None), "", time.monotonic()

        def report(stage: str, done: float, total: float) -> None:
            nonlocal current, logged
            if stage != current:
                current = stage
                bars.reset(task, description=stage)
            bars.update(task, completed=done, total=total)
            if not console.is_terminal and time.monotonic() > logged + LOG_EVERY_SECONDS:
                logged, left = time.monotonic(), bars.tasks[0].time_remaining
                console.print(f"{stage}: {done / total:.1%}" + (f", {left / 60:.0f} min left" if left else ""))

        yield report
