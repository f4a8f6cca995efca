"""Taking in what changed on disk, and bringing the pages up to date afterwards."""

from memfs.records.changes import Change
from memfs.sync.syncer import Syncer

__all__ = ["Change", "Syncer"]
