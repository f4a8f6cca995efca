"""A vault's folder may be only a copy of files that are kept elsewhere, as on a PostgreSQL hub."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol


class Origin(Protocol):
    """Making one fills the folder, if that is empty."""

    device: str  # every copy writes to the same logs, since they take turns

    def serve(self, workspace: Any) -> None:
        """Bring this workspace up to date, now and at the start of each turn."""

    def turn(self) -> AbstractContextManager[None]:
        """Inside the vault's lock. What changes in it is stored whole at its end, or an error says that it was not."""

    def touch(self, path: str) -> None:
        """This file is read, or about to change. Only such files are looked at when the turn ends."""

    def purged(self) -> None:
        """Logs were rewritten in this turn, and no copy may keep what was there."""

    def sharing(self, embedder: Any) -> Any:
        """The embedder, doing nothing that another copy has done."""

    def close(self) -> None: ...


# By the folder that holds the copies. So whatever opens one in this process writes through.
ORIGINS: dict[Path, Callable[[Path], Origin]] = {}
