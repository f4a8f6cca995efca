"""The hub's side of a push: a batch of changes is checked whole, and then made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memfs.config import FORMAT, SETTINGS_FILE
from memfs.errors import ConflictError, MemfsError, TooLargeError
from memfs.records import Event, Record
from memfs.text.tokens import clip
from memfs.transfer import writing
from memfs.transfer.manifest import LARGEST, digest, is_evidence, is_ref, push_fault
from memfs.transfer.versions import version_of
from memfs.vault import Vault, files, logs
from memfs.vault.scan import is_log
from memfs.vault.upgrade import upgrade
from memfs.workspace import Workspace

UNCHANGED = "Nothing was changed."
PURGE_HINT = "The hub's operator purges with `memfs team run NAME forget ID --purge`."


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    content: bytes | None  # None deletes the file; for a log, lines to add
    expected: str | None = None  # the digest of the file that it replaces
    page: str | None = None
    words: str | None = None  # a page with these words is replaced too, as by a save from a stale buffer


def decoded(vault: Vault, path: str, line: bytes) -> Event | Record:
    """Raise ValueError, with the reason, if this is no line of that log."""
    return logs.decode_event(line) if vault.owner_of(path) == "raw" else logs.decode_record(line)


def receive(workspace: Workspace, changes: Sequence[Change]) -> None:
    vault = workspace.vault
    with workspace.store.writing():
        _check_paths(vault, changes)
        workspace.sync()
        taken: set[str] = set()
        lines = {c.path: b"".join(_new_lines(workspace, c, taken)) for c in changes if is_log(vault, c.path)}
        others = [change for change in changes if change.path not in lines]
        before = {change.path: _replaced(workspace, change, changes) for change in others}
        if any(lines.values()) and vault.settings.format < FORMAT:
            upgrade(vault.file(SETTINGS_FILE).parent)
        for change in others:
            _make(workspace, change, before[change.path])
        for path in filter(lines.get, lines):
            files.append(vault.file(path), lines[path])
        workspace.sync([change.path for change in changes])
        workspace.publisher.publish()


def _check_paths(vault: Vault, changes: Sequence[Change]) -> None:
    for change in changes:
        folder = f"{change.path.casefold()}/"
        twice = sum(other.path == change.path or other.path.casefold().startswith(folder) for other in changes) > 1
        why = push_fault(vault, change.path) or writing.obstacle(vault, change.path)
        if change.content is None and is_evidence(vault, change.path):
            why = why or "evidence is only added to"
        if why := why or ("the batch names it twice" if twice else None):
            raise MemfsError(f"The hub cannot take {clip(change.path, 200)!r}: {why}.", UNCHANGED)
        if len(change.content or b"") > LARGEST:
            raise TooLargeError(f"{change.path} is larger than {LARGEST >> 20} MiB.", UNCHANGED)


def _new_lines(workspace: Workspace, change: Change, taken: set[str]) -> Iterator[bytes]:
    """A known id is left out whatever it says, so that no line is reworded and no purged word returns."""
    index = workspace.store.index
    for number, line in enumerate((change.content or b"").splitlines(), 1):
        try:
            item = decoded(workspace.vault, change.path, line)
        except ValueError as error:
            raise MemfsError(f"Line {number} for {change.path} is refused, as {error}.", UNCHANGED) from error
        known = index.events.has(item.id) if isinstance(item, Event) else index.records.known([item.id])
        if known or item.id in taken:
            continue
        if isinstance(item, Record) and item.type == "purge":
            raise MemfsError("A hub takes no purge over the network.", PURGE_HINT)
        taken.add(item.id)
        yield line + b"\n"


def _replaced(workspace: Workspace, change: Change, batch: Sequence[Change]) -> bytes | None:
    """What the file holds, if the sender has reckoned with that."""
    data, pages = files.read(workspace.vault.file(change.path)), workspace.store.index.pages
    if data is None:
        holder = pages.get(change.page) if change.page else None
        seen = not change.expected and (not holder or any(each.path == holder.path for each in batch))
    elif is_ref(workspace.vault, change.path) or digest(data) == change.expected:
        seen = True
    else:
        page = pages.at(change.path)
        seen = bool(page and version_of(workspace.pages, change.path, data, page.id).words == change.words)
    if not seen and data != change.content:
        raise ConflictError(f"{change.path} has changed on the hub.", "Pull, and push again.")
    return data


def _make(workspace: Workspace, change: Change, before: bytes | None) -> None:
    if before == change.content or (before is not None and is_ref(workspace.vault, change.path)):
        return  # a ref that is there may have been purged
    if change.content is None:
        made = writing.remove(workspace.pages, change.path, before)
    else:
        made = files.replace(workspace.vault.file(change.path), change.content, before)
    if not made:
        raise ConflictError(f"{change.path} has changed on the hub.", "Pull, and push again.")
