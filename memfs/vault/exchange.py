"""Swapping two files in one step, which shows afterwards what was replaced. Python has no call for it."""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path

HERE = -100  # Linux's AT_FDCWD
SWAP = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP


def exchange(first: Path, second: Path) -> bool:
    """False if nothing happened: the system or the drive cannot do it, or a file is missing."""
    one, other, library = os.fsencode(first), os.fsencode(second), _library()
    if library and hasattr(library, "renameat2"):
        return bool(library.renameat2(HERE, one, HERE, other, SWAP) == 0)
    return bool(library and hasattr(library, "renamex_np") and library.renamex_np(one, other, SWAP) == 0)


@cache
def _library() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if sys.platform in ("linux", "darwin") else None
