"""A folder's log is the hub's, byte for byte, and then the lines that the hub has not acknowledged."""

from collections.abc import Collection

from memfs.purge.logs import parsed
from memfs.records.ledger import MASK
from memfs.transfer.manifest import digest
from memfs.transfer.versions import Version


def stored_part(data: bytes | None, base: Version | None) -> bytes | None:
    """The start of a log that the hub has too. None if that was changed or removed here."""
    start = (data or b"")[: base.size if base else 0]
    return start if not base or digest(start) == base.digest else None


def merged(theirs: bytes, mine: bytes, start: bytes | None, sent: Collection[bytes]) -> tuple[bytes, list[bytes]]:
    """The hub's lines, and the folder's own. A line that was purged or edited here stays so."""
    same = len(start) if start and theirs.startswith(start) else 0
    own = {_id(line): line for line in mine[same:].splitlines() if line.strip()}
    if not own:
        return theirs, []
    shared = [theirs[:same]]
    for line in theirs[same:].splitlines(keepends=True):
        kept = own.pop(_id(line.rstrip(b"\r\n")), None)
        edited = kept and start is None and kept != line.rstrip(b"\r\n") and MASK.encode() not in line
        shared.append(kept + b"\n" if kept and edited else line)
    left = [line + b"\n" for line in own.values() if line not in sent]
    torn = bool(left) and theirs[-1:] not in (b"", b"\n")
    return b"".join(shared) + b"\n" * torn, left


def is_tombstone(line: bytes) -> bool:
    return b"purge" in line and (parsed(line) or {}).get("type") == "purge"


def _id(line: bytes) -> str | bytes:
    return str(found["id"]) if (found := parsed(line)) else line
