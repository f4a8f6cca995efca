"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # the stage, how much is done, and of how much, if that is known
