"""Between stored vectors and numpy's arrays."""

from collections.abc import Sequence

import numpy as np

IN_CACHE = 8192  # columns of signs that the processor keeps at hand


def rows_of(blobs: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)


def units(blobs: Sequence[bytes]) -> np.ndarray:
    """Stored vectors as rows of unit length."""
    return normalized(rows_of(blobs).astype(np.float32))


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Never 0, so that one can divide by them."""
    return np.asarray(np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-9))


def normalized(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / lengths(vectors)[..., None]
    return scaled


def cosines(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Between stored vectors and one of unit length. Equal rows get equal cosines, which BLAS does not promise."""
    floats = rows.astype(np.float32)
    return np.asarray(np.einsum("ij,j", floats, vector) / lengths(floats))


def sign_bits(vectors: np.ndarray) -> np.ndarray:
    """A row of 64-bit words for each vector."""
    signs = np.zeros((len(vectors), vectors.shape[1] + -vectors.shape[1] % 64), bool)
    signs[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(signs, axis=1).view(np.uint64)


def agreement(signs: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """In how many dimensions each column of `signs` has the vector's sign: a rough cosine, at a 30th of the cost."""
    counts, opposite = np.empty(signs.shape[1], np.int16), ~sign_bits(vector[None]).T
    for at in range(0, len(counts), IN_CACHE):
        alike = np.bitwise_count(signs[:, at : at + IN_CACHE] ^ opposite)
        np.add.reduce(alike, dtype=np.int16, out=counts[at : at + IN_CACHE])
    return counts


def packed(vectors: np.ndarray) -> np.ndarray:
    """As int8, each row at its own scale, which cosine ignores."""
    scale = 127 / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * scale), np.int8)
