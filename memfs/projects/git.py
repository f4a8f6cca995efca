"""Reading a repository with git. Its own settings can name programs and servers, so each of those is switched off."""

import os
import subprocess
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from memfs.errors import MemfsError
from memfs.text.tokens import clip

MOST_COMMITS = 20_000  # the latest, in one reading
LONG, BRIEF = 600, 5  # seconds: for a whole history, and for what a person waits for
SETTINGS = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
PASSED_ON = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
GIT = ("git", "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.follow=false")
LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-color", "--encoding=UTF-8")


class Commit(NamedTuple):
    hash: str
    written: datetime  # the author's time, which a rebase keeps
    committed: datetime
    author: str
    message: str
    files: tuple[str, ...]
    is_merge: bool


class Repository:
    """Paths are relative to the folder, which may lie inside the repository."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def head(self) -> str:
        """Empty before the first commit."""
        return self._run("rev-parse", "--quiet", "--verify", "HEAD", may_find_nothing=True).strip()

    def commits(self, head: str, known: Collection[str]) -> Iterator[Commit]:
        """Oldest first: those that lead to `head` and to none of the known ones."""
        whole = (self._folder / ".git").exists()
        log = self._run(
            *LOG, "-z", "--root", "--name-only", "--no-renames", "--relative", "--reverse", "--ignore-missing",
            f"--max-count={MOST_COMMITS}", "--format=%x00%x00%H %at %ct %P%n%ai%n%an%n%B", head,
            *(f"^{tip}" for tip in known), "--", *["."] * (not whole),
        )  # fmt: skip
        for entry in filter(None, (each.lstrip("\0") for each in log.split("\0\0\0"))):
            told, *files = entry.split("\0")
            yield _commit(told, tuple(filter(None, (file.removeprefix("\n") for file in files))))

    def touching(self, file: str, lines: tuple[int, int] | None, text: str) -> list[str]:
        """The hashes of the commits behind a file, or behind these lines of its present text. The latest first."""
        what: tuple[str, ...] = ("--follow", "--", file)
        if lines:
            then = self._run("cat-file", "blob", f"HEAD:./{file}", seconds=BRIEF).splitlines()
            blocks = SequenceMatcher(None, then, text.splitlines()).get_matching_blocks()
            kept = [
                old + n + 1 for old, new, size in blocks for n in range(size) if lines[0] <= new + n + 1 <= lines[1]
            ]
            if not kept:
                return []
            what = ("--no-patch", f"-L{kept[0]},{kept[-1]}:{file}")
        return self._run(*LOG, "--format=%H", *what, seconds=BRIEF).split()

    def timeline(self) -> list[tuple[int, str]]:
        """The time and hash of each state that the checked-out branch has had, oldest first."""
        lines = self._run("rev-list", "--first-parent", "--timestamp", "HEAD", "--").splitlines()
        return sorted((int(time), hash) for time, hash in map(str.split, lines))

    def files_at(self, hash: str) -> list[str]:
        return self._run("ls-tree", "-r", "-z", "--name-only", hash).split("\0")

    def words_at(self, hash: str, words: Collection[str]) -> set[tuple[str, str]]:
        """Each file that had one of these words then, with that word."""
        sought = (part for word in words for part in ("-e", word))
        options = ("-I", "-w", "-F", "-o", "-z", "--no-color", "--no-line-number", "--no-column", "--no-textconv")
        found = self._run("grep", *options, "--no-recurse-submodules", *sought, hash, "--", may_find_nothing=True)
        pairs = (line.removeprefix(f"{hash}:").partition("\0") for line in found.split("\n"))
        return {(file, word) for file, _, word in pairs if word}

    def _run(self, *arguments: str, may_find_nothing: bool = False, seconds: int = LONG) -> str:
        own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in PASSED_ON}
        try:
            done = subprocess.run(
                [*GIT, "-C", str(self._folder), *arguments], env=own | SETTINGS, stdin=subprocess.DEVNULL,
                capture_output=True, timeout=seconds,
            )  # fmt: skip
        except FileNotFoundError as error:
            raise MemfsError("git is not installed.", "Install it, to have the history read.") from error
        except subprocess.TimeoutExpired as error:
            raise MemfsError(f"git took longer than {seconds} s.") from error
        if done.returncode > may_find_nothing or done.returncode < 0:
            raise MemfsError(f"git says: {clip(done.stderr.decode(errors='replace'), 300)}")
        return done.stdout.decode(errors="replace")


def _commit(told: str, files: tuple[str, ...]) -> Commit:
    numbers, local, author, message = told.split("\n", 3)
    hash, written, committed, *parents = numbers.split(" ")
    try:
        zone = datetime.strptime(local[-5:], "%z").tzinfo
        times = [datetime.fromtimestamp(int(each), zone) for each in (written, committed)]
    except (ValueError, OverflowError, OSError):  # old imports hold dates and zones that never were
        times = [datetime.fromtimestamp(0, UTC)] * 2
    return Commit(hash, times[0], times[1], author, message.replace("\r\n", "\n").strip(), files, len(parents) > 1)
