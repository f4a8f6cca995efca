"""Memory for AI agents, kept in files that people can read, correct and audit."""

from typing import TYPE_CHECKING

from memfs.errors import MemfsError

if TYPE_CHECKING:
    from memfs.memory import Memory

__all__ = ["MemfsError", "Memory"]


def __getattr__(name: str) -> object:
    # On first use, so that `memfs --help` loads none of it.
    if name == "Memory":
        from memfs.memory import Memory

        return Memory
    raise AttributeError(f"module 'memfs' has no attribute {name!r}")
