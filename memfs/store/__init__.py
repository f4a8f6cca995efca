"""The one write path: lock, write the file, fsync, update the index from that file."""

from memfs.store.store import Store

__all__ = ["Store"]
