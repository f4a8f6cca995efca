"""The stored ranking. It lists the symbols that are not local, and overloads as one."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from memfs.index.database import Database, Row, listed
from memfs.projects.code.languages import is_test
from memfs.projects.code.marks import unpacked
from memfs.projects.code.results import Symbol

if TYPE_CHECKING:
    from memfs.projects.code.parsing import SymbolRow

ORDER = "score DESC, nested, path, line, number"


class RankTables:
    def __init__(self, db: Database) -> None:
        self.db = db

    def put(self, file: int, path: str, symbols: Iterable["SymbolRow"]) -> None:
        """A symbol that the file had before keeps its score."""
        gone = self.db.rows("DELETE FROM ranks WHERE file = ? RETURNING qualified, name, method, score", file)
        scores, rows = {row[:3]: row[3] for row in gone}, {}
        for number, _, _, name, qualified, kind, line, *_, local in symbols:
            if not local and qualified not in rows:
                key, folded = (qualified, name, kind == "method"), qualified.lower()
                rows[qualified] = (
                    *key,
                    number,
                    folded,
                    is_test(path),
                    "." in qualified,
                    path,
                    line,
                    scores.get(key, 0),
                )
        self.db.many(f"INSERT INTO ranks VALUES ({file}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows.values())
        self.unscore({name for _, name, _ in scores.keys() ^ {row[:3] for row in rows.values()}})

    def unscore(self, names: Iterable[str]) -> None:
        self.db.run("INSERT OR IGNORE INTO unscored SELECT value FROM json_each(?)", listed(names))

    def outdate(self, changed: set[int]) -> None:
        """The names whose scoring read one of these marks are to be scored again."""
        scored = self.db.rows("SELECT name, marks FROM scored") if changed else []
        self.unscore(name for name, marks in scored if not changed.isdisjoint(unpacked(marks)))

    def is_scored(self) -> bool:
        return not self.db.value("SELECT 1 FROM unscored LIMIT 1")

    def unscored_symbols(self) -> list[Row]:
        """Each one's name, path, qualified name, and whether it is a method."""
        return self.db.rows("SELECT name, path, qualified, method FROM ranks WHERE name IN unscored")

    def unscored_uses(self, role: str) -> list[Row]:
        """The path, name and module of each, in a fixed order, since that of a sum changes its last digits."""
        names = "SELECT name FROM ranks WHERE name IN unscored"
        sql = f"SELECT path, name, module FROM uses JOIN files ON n = file WHERE role = ? AND name IN ({names})"
        return self.db.rows(f"{sql} ORDER BY 1, 2, 3", role)

    def score(self, scores: dict[tuple[str, str], float], reads: dict[str, bytes]) -> None:
        """Of all that were unscored."""
        self.db.run("UPDATE ranks SET score = 0 WHERE name IN unscored AND score > 0")
        sql = "UPDATE ranks SET score = ? WHERE file = (SELECT n FROM files WHERE path = ?) AND qualified = ?"
        self.db.many(sql, [(score, *key) for key, score in scores.items()])
        self.db.script("DELETE FROM scored WHERE name IN unscored; DELETE FROM unscored")
        self.db.many("INSERT INTO scored VALUES (?, ?)", reads.items())

    def best(
        self, paths: Collection[str] | None, words: Collection[str], limit: int | None
    ) -> tuple[list[Symbol], int]:
        """The first ones, and how many there are. A word in a symbol's name counts for more than one in its path."""
        tests, values, fit = ["1"], list[str](), "NULL"
        if words:
            terms, values = self._fit(words)
            fit = " + ".join(terms)
            tests.append(f"{fit} > 0")
        if paths is not None:
            values.append(listed(paths))
            tests.append(f"file IN (SELECT n FROM files WHERE path IN (SELECT value FROM json_each(?{len(values)})))")
        where, order = f"FROM ranks WHERE {' AND '.join(tests)}", f"test, {'fit DESC,' * bool(words)} {ORDER}"
        first = (
            f"SELECT file, number, path, {fit} AS fit {where} ORDER BY {order} LIMIT {-1 if limit is None else limit:d}"
        )
        columns = "name, qualified, kind, path, line, last, signature"
        rows = self.db.rows(f"SELECT {columns} FROM ({first}) CROSS JOIN symbols USING (file, number)", *values)
        total = len(rows) if len(rows) != limit else self.db.value(f"SELECT count(*) {where}", *values)
        return [Symbol(*row) for row in rows], total

    def _fit(self, words: Collection[str]) -> tuple[list[str], list[str]]:
        """Terms of SQL, and their parameters. Paths are matched here, since SQLite folds only ASCII."""
        files, terms = self.db.rows("SELECT n, path FROM files"), []
        for at, word in enumerate(words, 1):
            terms.append(f"2 * (instr(folded, ?{at}) > 0)")
            if numbers := [str(file) for file, path in files if word in path.lower()]:
                terms.append(f"(file IN ({', '.join(numbers)}))")
        return terms, list(words)
