"""The code graph: a disposable index of what a folder's source defines, imports and calls.

Only facts about single files are stored, so a changed file costs one parse. Links are worked out when asked for.
"""

from memfs.projects.code.graph import CodeGraph
from memfs.projects.code.results import Affected, Call, Symbol, Updated

__all__ = ["Affected", "Call", "CodeGraph", "Symbol", "Updated"]
