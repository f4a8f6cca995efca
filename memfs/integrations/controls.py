"""What the person keeps from being captured or injected. It holds for every vault and client on this machine."""

import json
import ntpath
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath, PureWindowsPath

from memfs.config import config_folder
from memfs.errors import MemfsError
from memfs.records import Conversation
from memfs.text.paths import is_windows_path, native
from memfs.text.times import now
from memfs.vault import files

FOREVER = "9999"  # the end of a pause that lasts until it is resumed
KINDS = {
    "guide": "how to use memfs's tools, at the start",
    "persona": "the persona, at the start",
    "project": "the project's overview, at the start",
    "recent": "where work stood, at the start",
    "recall": "what a prompt names",
    "trap": "a known trap in a file, before its first edit",
    "rules": "the standing rules, for a subagent",
    "canvas": "the canvas, after a compaction",
    "output": "a digest of a large result, and a note on one that was cut",
    "notice": "the line that tells you of the others",
}


@dataclass(frozen=True, slots=True)
class Controls:
    # Past pauses are kept, because a transcript that is read later still holds what was said in them.
    pauses: tuple[tuple[str, str], ...] = ()
    folders: tuple[str, ...] = ()
    conversations: tuple[str, ...] = ()
    silenced: tuple[str, ...] = ()  # kinds of injection

    def paused_until(self, time: str) -> str | None:
        return max((end for start, end in self.pauses if start <= time < end), default=None)

    def exclusion(self, session: str, folders: Iterable[str]) -> str | None:
        """Why this conversation is not captured at all."""
        if session.partition("-agent-")[0] in self.conversations:
            return "this conversation is excluded"
        places = [_place(folder) for folder in folders] if self.folders else []
        inside = (folder for folder in self.folders if any(place.is_relative_to(_place(folder)) for place in places))
        return next((f"{folder} is excluded" for folder in inside), None)

    def refusal(self, session: str, folders: Iterable[str]) -> str | None:
        """Why nothing may be stored from this conversation now."""
        return "capture is paused" if self.paused_until(now()) else self.exclusion(session, folders)

    def outside_pauses(self, conversation: Conversation, started: str = FOREVER) -> Conversation:
        """Without what was said in a pause, or a title or summary that may retell it."""
        present = now()
        started = min([started, *(message.time for message in conversation.messages if message.time), present])
        if not (during := [start for start, end in self.pauses if end > started]):
            return conversation
        timed = [(message, message.time or present) for message in conversation.messages]
        if all(time < min(during) for _, time in timed):
            return conversation
        kept = (m for m, time in timed if not self.paused_until(time) and (m.kind != "summary" or time < min(during)))
        return replace(conversation, messages=tuple(kept), title=None)

    def paused(self, start: str, end: str = FOREVER) -> "Controls":
        return replace(self, pauses=(*self.resumed(start).pauses, (start, end)))

    def resumed(self, time: str) -> "Controls":
        return replace(self, pauses=tuple((start, min(end, time)) for start, end in self.pauses))


def switched_off() -> bool:
    """`MEMFS_CAPTURE=off claude` keeps one run of a client out of memory."""
    return os.environ.get("MEMFS_CAPTURE", "").lower() in ("off", "0", "false", "no")


def wanted() -> frozenset[str]:
    """The kinds of injection that are on. A damaged file stops capture, and not these."""
    try:
        return frozenset(KINDS).difference(load().silenced)
    except MemfsError:
        return frozenset(KINDS)


def load() -> Controls:
    return _parsed(files.read(_path()))


def change(edit: Callable[[Controls], Controls]) -> Controls:
    def edited(stored: bytes | None) -> bytes:
        return json.dumps(asdict(edit(_parsed(stored))), indent=2).encode() + b"\n"

    return _parsed(files.update(_path(), edited))


def _parsed(stored: bytes | None) -> Controls:
    """A damaged file stops all capture, since it may have said what must stay private."""
    try:
        data = json.loads(b"{}" if stored is None else stored)
        pauses = tuple((start, end) for start, end in map(_texts, data.get("pauses", [])))
        return Controls(pauses, *(_texts(data.get(name, [])) for name in ("folders", "conversations", "silenced")))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise MemfsError(f"Cannot read {_path()}: {error}.", "Nothing is captured until you mend it.") from error


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("expected a list of texts")
    return tuple(value)


def _place(folder: str) -> PurePath:
    """Case is ignored, as on macOS and Windows. Elsewhere that can only exclude too much."""
    folder = native(folder.replace("\0", ""))
    if is_windows_path(folder) and os.name != "nt":  # as a client on Windows tells a hook in WSL
        return PureWindowsPath(ntpath.normpath(folder).casefold())
    return Path(native(os.path.realpath(Path(folder).expanduser())).casefold())


def _path() -> Path:
    return config_folder() / "capture.json"
