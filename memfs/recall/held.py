"""The vectors that a process holds in memory. Each part has one slot, which it shares only in a very large vault."""

import numpy as np

from memfs.index.arrays import rows_of
from memfs.index.vectors import Vectors

MOST_BYTES = 80_000_000


class HeldVectors:
    def __init__(self, rows: np.ndarray, owners: np.ndarray) -> None:
        self.rows, self.owners = rows, owners

    @classmethod
    def empty(cls, parts: int, dimensions: int) -> "HeldVectors":
        slots = min(parts, MOST_BYTES // dimensions)
        return cls(np.zeros((slots, dimensions), np.int8), np.zeros(slots, np.int32))

    def suffices_for(self, parts: int) -> bool:
        return len(self.rows) >= min(parts, MOST_BYTES // self.rows.shape[1])

    def lacks(self, parts: np.ndarray) -> np.ndarray:
        return np.asarray(self.owners[parts % len(self.owners)] != parts)

    def of(self, parts: np.ndarray, vectors: Vectors) -> np.ndarray:
        """As they are stored. Each of these parts must have one."""
        slots = parts % len(self.owners)
        found: np.ndarray = self.rows.take(slots, axis=0)
        if len(missing := (self.owners[slots] != parts).nonzero()[0]):
            wanted = parts[missing].tolist()
            read = dict(vectors.get(wanted))
            found[missing] = self.rows[slots[missing]] = rows_of([read[part] for part in wanted])
            self.owners[slots[missing]] = wanted
        return found
