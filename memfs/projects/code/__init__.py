"""The code graph: a disposable index of what a folder's source defines, imports and calls.

Each file's facts and links are stored, with what its linking read of other files. A change outdates only those readers.
"""

from memfs.projects.code.graph import CodeGraph
from memfs.projects.code.results import Affected, Call, Symbol

__all__ = ["Affected", "Call", "CodeGraph", "Symbol"]
