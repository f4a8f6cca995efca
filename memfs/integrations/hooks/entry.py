"""One run of a hook. Whatever goes wrong, and however long the vault takes, the turn goes on."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from memfs.errors import MemfsError, TooLargeError
from memfs.integrations.hooks import outputs, runs
from memfs.integrations.hooks.protocol import Signal, read_signal, spell

SECONDS = 5.0
LARGEST_INPUT = 64 << 20  # bytes


def main(arguments: Sequence[str]) -> NoReturn:
    """`CLIENT VAULT [MEMFS_HOME]`. No argument parser: its exit code 2 would tell the client to block the prompt."""
    try:
        client, vault, *home = arguments
        if home:
            os.environ["MEMFS_HOME"] = home[0]
        reply = _Run(client, Path(vault)).within(_seconds())
        sys.stdout.write(json.dumps(reply) if reply else "")
        sys.stdout.flush()
    finally:
        os._exit(0)  # does not wait for a thread that overran; the vault's writes survive being cut short


class _Run:
    def __init__(self, client: str, root: Path) -> None:
        self.client, self.root = client, root
        self.signal: Signal | None = None
        self.reply: dict[str, Any] = {}

    @property
    def part(self) -> str:
        return f"{self.client} {self.signal.event} hook" if self.signal else f"{self.client} hook"

    def within(self, seconds: float) -> dict[str, Any]:
        thread = threading.Thread(target=self._guarded, daemon=True)
        thread.start()
        thread.join(seconds)
        if thread.is_alive():
            from memfs.integrations.hooks import worker

            self._failed(f"It took more than {seconds:g} s, so the turn went on without it. Is the vault busy?")
            with suppress(OSError, MemfsError):
                worker.wake(self.root)  # it has the time to rebuild an index, or to wait for the lock
        return self.reply

    def _guarded(self) -> None:
        try:
            self._work()
        except Exception as error:  # noqa: BLE001 - nothing may reach the client
            self._failed(str(error) if isinstance(error, MemfsError) else f"{type(error).__name__}: {error}")

    def _work(self) -> None:
        if len(data := sys.stdin.buffer.read(LARGEST_INPUT + 1)) > LARGEST_INPUT:
            raise TooLargeError(f"The hook's input is larger than {LARGEST_INPUT >> 20} MiB.")
        self.signal = signal = read_signal(self.client, json.loads(data.decode("utf-8-sig", "replace")))
        if signal:
            runs.note(self.root, signal.client, signal.event)
        if not signal or not _matters(self.root, signal):
            return
        from memfs.integrations.hooks.handlers import handle
        from memfs.vault import problems

        self.reply = spell(signal, handle(self.root, signal))
        for part in (self.part, f"{self.client} hook"):
            problems.clear(self.root, part)

    def _failed(self, cause: str) -> None:
        from memfs.vault import problems

        problems.record(self.root, self.part, cause)


def _matters(root: Path, signal: Signal) -> bool:
    """Most calls are for a small result that the transcript will bring anyway."""
    if signal.moment == "editing":
        from memfs.integrations.hooks import traps

        return traps.may_have_one(root, signal)
    if signal.moment == "failure":
        return len(outputs.text_of(signal)) > outputs.SHOWN_OF_FAILURE
    return signal.moment != "result" or signal.client == "cursor" or outputs.is_large(signal)


def _seconds() -> float:
    given = os.environ.get("MEMFS_HOOK_SECONDS", "")
    return float(given) if given.replace(".", "", 1).isdecimal() else SECONDS
