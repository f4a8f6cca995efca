"""Memory for AI agents, kept in files that people can read, correct and audit."""

from memfs.errors import MemfsError

__all__ = ["MemfsError"]
