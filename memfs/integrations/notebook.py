"""Documents that a framework's agent names, overwrites and deletes, kept as notes in one folder of the vault.

Recall finds them, and a person can edit them. The text stands in a code block, so it is never live Markdown.
"""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memfs.errors import MemfsError, StorageError, TooLargeError
from memfs.markdown import frontmatter
from memfs.memory import Memory, workspace_of
from memfs.store.capture import clean
from memfs.text.ids import fingerprint
from memfs.text.times import moment_of, stamp
from memfs.text.unicode import decoded
from memfs.vault import files
from memfs.vault.names import RESERVED, slug
from memfs.vault.scan import SKIPPED_FOLDERS

LARGEST = 1 << 20  # characters of one document
DEEPEST = 12
LONGEST_NAME = 1000
PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
OPENING = re.compile(r"^(`{3,})\w*\r?\n", re.M)

Address = tuple[str, ...]

log = logging.getLogger("memfs")


@dataclass(frozen=True, slots=True)
class Document:
    address: Address
    text: str
    path: str  # in the vault
    created: datetime
    updated: datetime
    stored: bytes


class Notebook:
    def __init__(self, memory: Memory, folder: str, language: str, suffix: str = "") -> None:
        """`suffix` is the usual ending of a document's name, which its file's name does without."""
        self.memory, self.folder, self.language, self.suffix = memory, folder.strip("/"), language, suffix
        self.workspace = workspace_of(memory)
        self._vault = self.workspace.vault
        self._vault.file(self.folder)
        if self._vault.owner_of(self.folder) or any(part.startswith(".") for part in self.folder.split("/")):
            raise MemfsError(f"{folder} is hidden, or one of memfs's own folders.", "Choose another.")

    def locked(self) -> AbstractContextManager[None]:
        return self.workspace.store.writing()

    def get(self, address: Address) -> Document | None:
        return self._load(self._path(address))

    def under(self, prefix: Address) -> Iterator[Document]:
        """Every document whose address goes on from this one. A note that someone else put there is passed over."""
        for file in sorted(self._vault.file(self._folder(prefix)).rglob("*.md")):
            try:
                if file.is_file() and (document := self._load(file.relative_to(self._vault.root).as_posix())):
                    yield document
            except MemfsError as error:
                log.warning("%s", error)

    def put(self, address: Address, text: str, old: Document | None) -> None:
        """`old` is what the caller read there. A person's save since then is not overwritten."""
        if len(text) > LARGEST:
            raise TooLargeError(f"A document has at most {LARGEST:,} characters.", "Split it.")
        path, text, now = self._path(address), clean(text), datetime.now(UTC)
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        note = (
            f"---\nmemfs_address: {_listed(address)}\nmemfs_created: {stamp(old.created if old else now)}\n"
            f"updated: {stamp(now)}\n---\n{fence}{self.language}\n{text}\n{fence}\n"
        )
        with self.locked():
            if not files.replace(self._vault.file(path), note.encode(), old.stored if old else None):
                raise StorageError(f"{path} changed meanwhile.", "Read it again.")
        self.memory.sync([path])

    def delete(self, documents: Iterable[Document]) -> None:
        paths = [document.path for document in documents]
        with self.locked():
            for file in map(self._vault.file, paths):
                with files.explained("delete", file):
                    file.unlink(missing_ok=True)
                self._prune(file.parent)
        self.memory.sync(paths)

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):  # it stops at the first that is not empty
            while folder != self._vault.file(self.folder):
                folder.rmdir()
                folder = folder.parent

    def _load(self, path: str) -> Document | None:
        if (stored := files.read(self._vault.file(path))) is None:
            return None
        try:
            note = decoded(stored).text
            if note.startswith("---\r\n"):  # an editor saved it with Windows line ends
                note = note.replace("\r\n", "\n")
            if not (opening := OPENING.search(note)) or (end := note.rfind(f"\n{opening[1]}", opening.end() - 1)) < 0:
                raise ValueError("its code block is missing")
            address, created, updated = _properties(note[: opening.start()])
            if self._path(address) != path:
                raise ValueError("it was moved")
        except (ValueError, RecursionError) as error:
            raise MemfsError(f"Cannot read {path}: {error}.", "Mend that note, or delete it.") from error
        return Document(address, note[opening.end() : end], path, created, updated, stored)

    def _folder(self, prefix: Address) -> str:
        if len(prefix) > DEEPEST or any(len(name) > LONGEST_NAME for name in prefix):
            raise TooLargeError(f"An address has at most {DEEPEST} parts of {LONGEST_NAME:,} characters.")
        return "/".join([self.folder, *map(_file_name, prefix)])

    def _path(self, address: Address) -> str:
        if not address or any(clean(name) != name for name in address):
            raise MemfsError("A name is missing, or holds a secret or broken Unicode.", "Choose another.")
        folder, name = self._folder(address).rpartition("/")[0], address[-1]
        stem = name.removesuffix(self.suffix) if name.endswith(self.suffix) else ""
        return f"{folder}/{stem if _is_plain(stem) else _marked(name)}.md"


def _properties(head: str) -> tuple[Address, datetime, datetime]:
    try:
        found = frontmatter.as_yaml(head)  # Obsidian rewrites properties in its own style
        address = tuple(map(str, found["memfs_address"]))
        return address, moment_of(found["memfs_created"]), moment_of(found["updated"])
    except (KeyError, TypeError) as error:
        raise ValueError("its properties are missing or damaged") from error


def _file_name(name: str) -> str:
    return name if _is_plain(name) else _marked(name)


def _is_plain(name: str) -> bool:
    return bool(PLAIN.fullmatch(name)) and not RESERVED.match(name) and name not in SKIPPED_FOLDERS


def _marked(name: str) -> str:
    """Names that differ only in case or punctuation must not share a file."""
    return f"{slug(name)}+{fingerprint(name, length=8)}"


def _listed(address: Address) -> str:
    """As JSON that is also YAML, which has no surrogate pairs and takes no control characters as they are."""
    text = json.dumps(address, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)
