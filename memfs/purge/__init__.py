"""Purge, the only rewrite of a log: a tombstone without text, and then a mask over every copy of the words."""

from memfs.purge.plan import Plan, plan_for
from memfs.purge.purger import enforce, purge

__all__ = ["Plan", "enforce", "plan_for", "purge"]
