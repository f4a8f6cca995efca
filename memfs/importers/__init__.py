"""Formats in: transcripts, exports and text become conversations. Nothing here stores or redacts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from memfs.records import Conversation, Skipped

__all__ = ["read", "read_stream"]


def read(
    path: Path, skip: Callable[[Path], bool] | None = None, memories: bool = False
) -> Iterator[Conversation | Skipped]:
    """Every conversation in a file, folder or zip. `skip` leaves out the files and folders for which it is true.

    With `memories`, text and lists that nothing marks are memories.
    """
    from memfs.importers import files  # `add` and hooks load this package, and need none of the file formats

    return files.read_path(path, skip, memories)


def read_stream(stream: BinaryIO, name: str, memories: bool = False) -> Iterator[Conversation | Skipped]:
    """The same for bytes that need not be seekable. `name` stands for the stream in reports."""
    from memfs.importers import files

    return files.read_stream(stream, name, memories)
