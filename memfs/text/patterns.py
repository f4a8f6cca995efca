"""Regular expressions that are compiled when first used. Most commands use few, and start sooner without the rest."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call its own methods. The functions of `re` do not take it."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))
