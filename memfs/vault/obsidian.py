"""Obsidian's "Excluded files". What a person hides from Obsidian's search stays out of memfs's too."""

import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memfs.config import LARGEST_SETTINGS
from memfs.vault.names import composed

SETTINGS = ".obsidian/app.json"
# A vault may come from someone else, and these can make a match take for ever.
SLOW = re.compile(r"\)[*+{]|\\[1-9]")
MOST_REPEATS = 4


@dataclass(frozen=True, slots=True)
class Excluded:
    patterns: tuple[re.Pattern[str], ...] = ()
    prefix: str = ""  # from Obsidian's vault down to the folder that paths are given in
    warnings: tuple[str, ...] = ()

    def has(self, path: str) -> bool:
        return any(pattern.search(composed(self.prefix + path)) for pattern in self.patterns)


def settings_of(folder: Path) -> Path | None:
    """Those of the Obsidian vault that this folder is, or is inside."""
    return next(filter(os.path.isfile, _places(folder)), None)


@lru_cache(maxsize=1024)  # they are looked at before every call
def _places(folder: Path) -> tuple[Path, ...]:
    return tuple(top / SETTINGS for top in (folder, *folder.parents))


def excluded(folder: Path) -> Excluded:
    """A filter is the start of a path, or a regular expression between slashes. Letter case does not count."""
    if not (path := settings_of(folder)):
        return Excluded()
    try:
        with path.open("rb") as file:
            filters = json.loads(file.read(LARGEST_SETTINGS).strip() or b"{}").get("userIgnoreFilters") or []
        typed = [composed(each.strip()) for each in filters if each.strip()]
    except (OSError, ValueError, RecursionError, AttributeError, TypeError) as error:
        return Excluded(warnings=(f"{SETTINGS} cannot be read ({error}), so its excluded files are searched.",))
    patterns = {each: _pattern(each) for each in typed}
    warnings = (
        f"{SETTINGS}: the excluded files `{each:.60}` are searched, as memfs cannot use that pattern. "
        "List them under `ignore` in memfs.yaml."
        for each, pattern in patterns.items()
        if not pattern
    )
    prefix = "".join(f"{composed(part)}/" for part in folder.relative_to(path.parent.parent).parts)
    # Whoever gives memfs a folder that is itself excluded means it to be read.
    inner = (pattern for pattern in patterns.values() if pattern and not (prefix and pattern.search(prefix)))
    return Excluded(tuple(inner), prefix, tuple(warnings))


def _pattern(typed: str) -> re.Pattern[str] | None:
    if len(typed) <= 2 or typed[0] != "/" or typed[-1] != "/":
        return re.compile(f"^{re.escape(typed)}", re.I)
    if SLOW.search(typed) or len(re.findall(r"[*+?{]", typed)) > MOST_REPEATS:
        return None
    try:
        return re.compile(typed[1:-1], re.I)
    except (re.error, OverflowError, RecursionError):
        return None
