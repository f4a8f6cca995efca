"""Sending a folder's changes to the hub. It pulls first, so what is left to send is only the folder's own."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from memfs.config import SETTINGS_FILE
from memfs.errors import ConflictError, MemfsError
from memfs.records import Record
from memfs.transfer.lines import stored_part
from memfs.transfer.manifest import LARGEST, MOST_CHANGES, Entry, is_evidence, is_ref, push_fault
from memfs.transfer.pulling import Puller
from memfs.transfer.receiving import PURGE_HINT, Change, decoded
from memfs.transfer.versions import version_of
from memfs.vault import files
from memfs.vault.scan import is_log

ATTEMPTS = 5
PURGED_HERE = "Nothing was pushed: this folder has purged words that the hub still has, and a push carries no purge."


class Pusher:
    def __init__(self, puller: Puller) -> None:
        self.puller, self.base, self.report = puller, puller.base, puller.report
        self.vault, self.store = puller.vault, puller.store

    def push(self) -> None:
        """The folder has just been pulled."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                for batch in _batches(self._changes()):
                    self.puller.remote.send(batch)
                    self._acknowledged(batch)
                break
            except ConflictError as error:
                if attempt == ATTEMPTS:
                    raise ConflictError(error.message, "Your edits are still in the folder; push again.") from error
                self.puller.pull()
        self.puller.pull()
        # The first new line in a vault of an earlier format raises that number here, and then on the hub.
        if SETTINGS_FILE in self.report.left_out and self._is_in_step(SETTINGS_FILE):
            del self.report.left_out[SETTINGS_FILE]

    def _is_in_step(self, path: str) -> bool:
        mine, was = self.puller.listed().get(path), self.base.get(path)
        return bool(mine and was and mine.digest == was.digest)

    def _changes(self) -> Iterator[list[Change]]:
        """In groups that must arrive together. Outputs come before their events, and logs before their pages."""
        mine = self.puller.listed()
        differing = [
            path for path, entry in mine.items() if path not in self.base or self.base[path].digest != entry.digest
        ]
        absent = sorted(self.base.keys() - mine.keys())
        self._check_evidence([path for path in (*differing, *absent) if is_evidence(self.vault, path)])
        changed = [mine[path] for path in sorted(differing) if self._may_go(path)]
        gone = [path for path in absent if not is_evidence(self.vault, path) and self._may_go(path)]
        pages = {entry.page for entry in mine.values() if entry.page}
        moved = {self.base[path].page: path for path in gone if self.base[path].page in pages}
        for entry in (e for e in changed if is_ref(self.vault, e.path) and e.path not in self.base):
            yield self._whole(entry)
        for folder in ("raw", "tasks", "ledger"):
            for entry in (e for e in changed if is_log(self.vault, e.path) and self.vault.owner_of(e.path) == folder):
                yield from self._lines(entry.path)
        yield from ([self._change(path, None)] for path in gone if path not in moved.values())
        for entry in (entry for entry in changed if not is_evidence(self.vault, entry.path)):
            if group := self._whole(entry):
                yield [self._change(moved[entry.page], None), *group] if entry.page in moved else group

    def _check_evidence(self, paths: Iterable[str]) -> None:
        for path in paths:
            if stored_part(files.read(self.vault.file(path)), self.base.get(path)) is None:
                if self.puller.purged_here:
                    raise MemfsError(PURGED_HERE, f"{PURGE_HINT} Then push again.")
                self.report.left_out[path] = "what the hub has stored cannot be changed; only new lines were sent"

    def _may_go(self, path: str) -> bool:
        if why := push_fault(self.vault, path):
            self.report.left_out[path] = why
        return not why and not self.puller.is_held(path)

    def _whole(self, entry: Entry) -> list[Change]:
        if entry.size > LARGEST:
            self.report.left_out[entry.path] = f"it is larger than {LARGEST >> 20} MiB"
        elif (data := files.read(self.vault.file(entry.path))) is not None:
            return [self._change(entry.path, data, entry.page)]
        return []

    def _change(self, path: str, data: bytes | None, page: str | None = None) -> Change:
        was = self.base.get(path)
        return Change(path, data, was.digest if was else None, page, was.words if was and was.page else None)

    def _lines(self, path: str) -> Iterator[list[Change]]:
        data = files.read(self.vault.file(path)) or b""
        piece = bytearray()
        for line in data[len(stored_part(data, self.base.get(path)) or b"") :].splitlines():
            if len(line) >= LARGEST:
                self.report.left_out[path] = f"one of its lines is larger than {LARGEST >> 20} MiB"
            elif self._travels(path, line):
                if len(piece) + len(line) >= LARGEST:
                    yield [Change(path, bytes(piece))]
                    piece.clear()
                piece += line + b"\n"
        yield [Change(path, bytes(piece))] if piece else []

    def _travels(self, path: str, line: bytes) -> bool:
        """A damaged line stays, and `status` names it. So does a purge of what the hub never had, with its facts."""
        with suppress(ValueError):
            item = decoded(self.vault, path, line)
            return not isinstance(item, Record) or not self.store.index.records.about(item.target, "purge")
        return False

    def _acknowledged(self, batch: list[Change]) -> None:
        for change in batch:
            self.report.pushed.add(change.path)
            if change.content is None:
                del self.base[change.path]
            elif is_log(self.vault, change.path):
                self.puller.sent.update(change.content.splitlines())
            else:
                self.base[change.path] = version_of(self.puller.pages, change.path, change.content, change.page)


def _batches(groups: Iterable[list[Change]]) -> Iterator[list[Change]]:
    batch: list[Change] = []
    for group in groups:
        both = batch + group
        if len(both) > MOST_CHANGES or sum(len(c.content or b"") for c in both) > LARGEST or _clash(batch, group):
            yield from [batch] if batch else []
            both = group
        batch = both
    yield from [batch] if batch else []


def _clash(batch: list[Change], group: list[Change]) -> bool:
    """Whether a file takes the place of a folder that goes, or the other way round."""
    pairs = ((f"{one.path.casefold()}/", f"{other.path.casefold()}/") for one in batch for other in group)
    return any(one.startswith(other) or other.startswith(one) for one, other in pairs)
