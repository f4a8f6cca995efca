"""Between stored vectors and numpy's arrays."""

from collections.abc import Sequence

import numpy as np


def units(blobs: Sequence[bytes]) -> np.ndarray:
    """Stored vectors as rows of unit length."""
    return normalized(np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1).astype(np.float32))


def normalized(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-9)[..., None]
    return scaled


def sign_bits(vectors: np.ndarray) -> np.ndarray:
    """A row of 64-bit words for each vector."""
    padded = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64)


def agreement(signs: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """In how many dimensions each column of `signs` has the vector's sign: a rough cosine, at a 30th of the cost."""
    counts = np.full(signs.shape[1], 64 * len(signs), np.int16)
    for row, bits in zip(signs, sign_bits(vector[None])[0], strict=True):
        counts -= np.bitwise_count(row ^ bits)
    return counts


def packed(vectors: np.ndarray) -> np.ndarray:
    """As int8, each row at its own scale, which cosine ignores."""
    scale = 127 / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * scale), np.int8)
