"""Whether a vault has room for more."""

import time
from pathlib import Path

from memfs.errors import TooLargeError
from memfs.server.hub import contents
from memfs.text.sizes import size_text

SHARE = 0.02  # of the time that measuring one vault may take


class Quotas:
    """The write that fills a vault is taken whole, and so are those before it is next measured."""

    def __init__(self) -> None:
        self._sizes: dict[Path, tuple[int, float]] = {}

    def require_room(self, root: Path, quota: int) -> None:
        if not quota:
            return
        size, due = self._sizes.get(root, (0, 0.0))
        if time.monotonic() >= due:
            started, size = time.thread_time(), contents.size_of(root)
            self._sizes[root] = size, time.monotonic() + (time.thread_time() - started) / SHARE
        if size >= quota:
            cause = f"This vault holds {size_text(size)}, and its quota is {size_text(quota)}."
            raise TooLargeError(cause, "It can still be read. Ask the hub's operator for more room.")
