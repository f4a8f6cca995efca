"""Recall: the best evidence for a query within a budget of tokens. It calls no language model."""

from memfs.recall.recaller import Recaller
from memfs.recall.render import NOTHING, render
from memfs.recall.results import Decision, Hit, Recall

__all__ = ["NOTHING", "Decision", "Hit", "Recall", "Recaller", "render"]
