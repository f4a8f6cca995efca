"""How each file looked when it was last read."""

from dataclasses import astuple, dataclass

from memfs.index.database import Database
from memfs.vault.scan import CHECKSUMS, checksum_of

SCHEMA = """
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp TEXT NOT NULL, size INTEGER, lines INTEGER, digest TEXT, page TEXT, problem TEXT,
    checksum INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX files_in_any_case ON files (path COLLATE NOCASE);
CREATE INDEX files_by_page ON files (page) WHERE page IS NOT NULL;
CREATE INDEX files_with_problems ON files (path) WHERE problem IS NOT NULL;
"""
UNREADABLE = "unreadable"  # as a stamp it matches no file, so each scan tries again


@dataclass(frozen=True, slots=True)
class Seen:
    path: str
    stamp: str = ""
    size: int = 0  # bytes taken in; a log's torn last line is not among them
    lines: int = 0
    digest: str = ""  # of those bytes
    page: str | None = None  # the memfs_id that it claims
    problem: str | None = None

    @property
    def unreadable(self) -> bool:
        return self.stamp == UNREADABLE


class Files:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, path: str) -> Seen | None:
        return next((Seen(*row[:-1]) for row in self.db.rows("SELECT * FROM files WHERE path = ?", path)), None)

    def stamps(self, top: str = "") -> dict[str, str]:
        """Of one file, or of all files under a folder."""
        if not top:
            return dict(self.db.rows("SELECT path, stamp FROM files"))
        under = "SELECT path, stamp FROM files WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')"
        return dict(self.db.rows(under, top))

    def checksum(self) -> int:
        """That of a listing of the whole vault, if no file has changed."""
        return int(self.db.value("SELECT sum(checksum) FROM files") or 0) % CHECKSUMS

    def has_like(self, path: str) -> bool:
        """Whether a file has this path in any letter case."""
        if path.isascii():
            return bool(self.db.value("SELECT 1 FROM files WHERE path = ? COLLATE NOCASE", path))
        return path.casefold() in {other.casefold() for other in self.stamps(path.rpartition("/")[0])}

    def ending(self, name: str, limit: int) -> list[str]:
        """Paths that end in this name, in any letter case, as a wikilink finds them."""
        matching = "SELECT path FROM files WHERE substr('/' || path, -length(?1)) = ?1 COLLATE NOCASE LIMIT ?2"
        return self.db.column(matching, f"/{name}", limit)

    def has_markdown(self) -> bool:
        return bool(self.db.value("SELECT 1 FROM blocks UNION ALL SELECT 1 FROM pages LIMIT 1"))

    def marked(self) -> dict[str, str]:
        """Each file that has a memfs_id, with that id."""
        return dict(self.db.rows("SELECT path, page FROM files WHERE page IS NOT NULL ORDER BY path"))

    def claiming(self, page: str) -> list[str]:
        return self.db.column("SELECT path FROM files WHERE page = ? ORDER BY length(path), path", page)

    def problems(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT path, problem FROM files WHERE problem IS NOT NULL ORDER BY path"))

    def put(self, seen: Seen) -> None:
        checksum = checksum_of(seen.path, seen.stamp)
        self.db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(seen), checksum)

    def drop(self, path: str) -> None:
        self.db.run("DELETE FROM files WHERE path = ?", path)
