"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memfs.cli.app import warn
from memfs.records.progress import Progress

QUIET_SECONDS = 5  # between lines, where standard error is no terminal


@contextmanager
def shown_progress() -> Iterator[Progress]:
    try:
        with _bar() if sys.stderr.isatty() else _lines() as progress:
            yield progress
    except KeyboardInterrupt:
        warn("Stopped. What was stored is kept; run the same command to go on.")
        sys.exit(130)


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.TextColumn("{task.description}"), rich.BarColumn(), rich.MofNCompleteColumn())
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        stages: dict[str, rich.TaskID] = {}

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in stages:
                for earlier in stages.values():
                    display.update(earlier, visible=False)
                stages[stage] = display.add_task(stage, total=total)
            display.update(stages[stage], completed=done, total=total, visible=True)

        yield show


@contextmanager
def _lines() -> Iterator[Progress]:
    last = time.monotonic()

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last >= QUIET_SECONDS:
            last = time.monotonic()
            warn(stage + (f": {done:,}" if done else "") + (f" of {total:,}" if total else ""))

    yield show
