"""Taking in edits as they are saved."""

import json as json_module
import signal
import sys
import threading
from contextlib import closing, suppress
from typing import Annotated

import typer

from memfs.cli.app import VaultOption, app, open_memory, say, warn
from memfs.errors import MemfsError
from memfs.text.tokens import clip


@app.command()
def watch(
    poll: Annotated[
        bool, typer.Option("--poll", help="Scan instead of waiting for events, as on a network drive.")
    ] = False,
    interval: Annotated[float, typer.Option(min=0.05, metavar="SECONDS", help="Between scans, with --poll.")] = 1.0,
    vault: VaultOption = None,
    json: Annotated[bool, typer.Option("--json", help="Print each change as one line of JSON.")] = False,
) -> None:
    """Take in edits as they are saved, and print a line for each. Attached folders are followed too."""
    from memfs.memory import workspace_of
    from memfs.records import as_json
    from memfs.vault import problems
    from memfs.watch import Watcher

    changed = threading.Event()

    def take_in(paths: list[str] | None) -> None:
        for change in memory.sync(paths):
            say(json_module.dumps(as_json(change)) if json else clip(str(change), 300))
            sys.stdout.flush()
        changed.set()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_memory(vault) as memory,
        closing(Watcher(interval if poll else None)) as watcher,
    ):
        workspace = workspace_of(memory)
        watcher.add(memory.path, take_in)
        warn(f"Watching {memory.path}. Ctrl-C stops.")
        while True:
            try:
                workspace.recovering(lambda: workspace.follow(if_due=True))
            except MemfsError as error:
                problems.record(memory.path, "watch", error)
            # Here rather than in the callback, so that the next save never waits for the model.
            if changed.wait(1) or workspace.projects.folders():
                changed.clear()
                workspace.embed()
