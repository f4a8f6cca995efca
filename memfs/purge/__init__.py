"""Purge, the only rewrite of a log: a list of places, a tombstone that holds it without the words, and then masks."""

from memfs.purge.plan import Purge, plan_for
from memfs.purge.purger import enforce, purge

__all__ = ["Purge", "enforce", "plan_for", "purge"]
