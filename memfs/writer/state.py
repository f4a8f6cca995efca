"""What this machine knows of a vault's writer: leases, failures, and what was spent. It holds nobody's words."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from filelock import FileLock

from memfs.vault import Vault, files

REMEMBERED = 200  # jobs that are done, or whose lease has run out
DAYS = 31  # of spending


@dataclass(slots=True)
class Lease:
    stage: str
    keys: list[str]
    pieces: list[str]  # the first key of each
    shown: dict[str, Any]
    tokens: int  # of its prompt
    until: str  # empty while `memfs write` runs it; its lock then tells whether it is alive


@dataclass(slots=True)
class State:
    leases: dict[str, Lease] = field(default_factory=dict)
    done: list[str] = field(default_factory=list)
    strikes: dict[str, int] = field(default_factory=dict)  # failed jobs, by piece
    set_aside: list[str] = field(default_factory=list)  # pieces that failed even alone
    spent: dict[str, int] = field(default_factory=dict)  # tokens, by day in UTC
    paused_until: str = ""
    owed_from: str | None = None  # with `distiller: model`, the clock of the first event that it may have failed on

    def spend(self, now: str, tokens: int) -> None:
        self.spent[now[:10]] = self.spent.get(now[:10], 0) + tokens
        self.spent = dict(sorted(self.spent.items())[-DAYS:])


def read(vault: Vault) -> State:
    """All of it can be lost at the price of doing a job twice, so a damaged file counts as empty."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        data = json.loads(files.read(vault.state / "writer.json") or b"{}")
        return State(**data | {"leases": {id: Lease(**each) for id, each in data.get("leases", {}).items()}})
    return State()


@contextmanager
def changing(vault: Vault) -> Iterator[State]:
    """Take this before the vault's lock."""
    with lock(vault, "writer.json"):
        state, path = read(vault), vault.state / "writer.json"
        yield state
        state.done, state.leases = state.done[-REMEMBERED:], dict(list(state.leases.items())[-REMEMBERED:])
        files.replace(path, json.dumps(asdict(state)).encode(), files.read(path))


def lock(vault: Vault, name: str) -> FileLock:
    vault.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(vault.state / f"{name}.lock")


def is_running(vault: Vault) -> bool:
    """Whether some process is doing jobs with a model of its own."""
    with suppress(TimeoutError), lock(vault, "writing").acquire(blocking=False):
        return False
    return True
