"""One vault's files in the database. A file is its pieces in order, and a log gains a piece with each write.

A file that is rewritten or deleted loses its old pieces in the same commit, so the tables hold no earlier state.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from memfs.server.hub.registry import no_vault
from memfs.server.postgres.database import Connection, execute

PIECE = 1 << 20
HEAD = "SELECT name, id, change, digest, epoch, upkeep FROM vaults"


class Head(NamedTuple):
    name: str
    id: int
    change: int  # the number of the last
    digest: int  # of all its files. A restored backup may repeat a change's number, and will not repeat this
    epoch: str  # differs after a purge
    upkeep: str  # queued, running or done


class Content(NamedTuple):
    size: int = 0
    crc: int = 0

    def with_more(self, data: bytes) -> "Content":
        return Content(self.size + len(data), zlib.crc32(data, self.crc))


def mark(path: str, content: Content | None) -> int:
    """A file's part in its vault's digest, which is the exclusive or of them all."""
    digest = hashlib.blake2b(f"{path}\0{content and tuple(content)}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if content else 0


def chunks(file: BinaryIO) -> Iterator[bytes]:
    while data := file.read(PIECE):
        yield data


def heads(connection: Connection, names: Iterable[str]) -> list[Head]:
    return [Head(*row) for row in execute(connection, f"{HEAD} WHERE name = ANY(?)", list(names))]


class Tables:
    """For the length of one transaction. With `locked`, no other changes the vault until that ends."""

    def __init__(self, connection: Connection, name: str, locked: bool = False) -> None:
        self.connection = connection
        if not (row := execute(connection, f"{HEAD} WHERE name = ?{' FOR NO KEY UPDATE' * locked}", name).fetchone()):
            raise no_vault(name)
        self.head = Head(*row)

    def files(self, after: int = -1) -> dict[str, Content]:
        """Those that a later change has touched."""
        listing = "SELECT path, size, crc FROM files WHERE vault = ? AND change > ?"
        return {path: Content(*rest) for path, *rest in execute(self.connection, listing, self.head.id, after)}

    def read(self, path: str, start: int) -> Iterator[bytes]:
        sql = "SELECT data FROM pieces WHERE vault = %s AND path = %s AND start >= %s ORDER BY start"
        return (data for (data,) in self.connection.cursor().stream(sql, (self.head.id, path, start), binary=True))

    def write(self, path: str, file: BinaryIO, kept: Content | None = None) -> Content:
        """Store the rest of a file, after what is `kept` of it or else in its place."""
        place, content = (self.head.id, path), kept or Content()
        if not kept:
            self.delete(path)
            execute(self.connection, "INSERT INTO files VALUES (?, ?, 0, 0, 0)", *place)
        for data in chunks(file):
            execute(self.connection, "INSERT INTO pieces VALUES (?, ?, ?, ?)", *place, content.size, data)
            content = content.with_more(data)
        described = "UPDATE files SET size = ?, crc = ?, change = ? WHERE vault = ? AND path = ?"
        execute(self.connection, described, *content, self.head.change + 1, *place)
        return content

    def delete(self, path: str) -> None:
        execute(self.connection, "DELETE FROM files WHERE vault = ? AND path = ?", self.head.id, path)

    def advance(self, digest: int, purged: bool = False) -> None:
        """End a change."""
        epoch = "gen_random_uuid()" if purged else "epoch"
        sql = f"UPDATE vaults SET change = change + 1, digest = ?, epoch = {epoch} WHERE id = ? RETURNING change, epoch"
        ((change, now),) = execute(self.connection, sql, digest, self.head.id)
        self.head = self.head._replace(change=change, digest=digest, epoch=now)
