"""A mark stands for one thing that linking or ranking can read. Whoever read a mark that changes is outdated.

Two things may share a mark, which only costs some needless work.
"""

import zlib
from array import array
from collections.abc import Iterable, Mapping

Key = tuple[int | str, str]

# With the id of a definition or a scope. Any other text is a name in that scope.
SHAPE, CONTENT, STARS = " shape", " content", " stars"
# With a text. These belong to no one file, and are kept under the path `ANYWHERE`.
NAMED, PATH, PLACE, FOLDER, ROOTS = "named ", "path ", "place ", "folder ", "roots "
ANYWHERE = ""


def mark(key: Key) -> int:
    return zlib.crc32(f"{key[0]}{key[1]}".encode(errors="replace"))


def packed(keys: Iterable[Key]) -> bytes:
    return array("I", map(mark, keys)).tobytes()


def unpacked(marks: bytes) -> "array[int]":
    return array("I", marks)


def differing(before: Mapping[Key, object], after: Mapping[Key, object]) -> set[int]:
    return {mark(key) for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
