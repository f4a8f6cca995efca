"""Taking in what changed on disk."""

from memfs.records.changes import Change
from memfs.sync.syncer import Syncer

__all__ = ["Change", "Syncer"]
