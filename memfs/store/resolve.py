"""From what a person types to an id: any id, a unique prefix, a page's path or a wikilink."""

import re
from pathlib import Path

from memfs.errors import NotFoundError
from memfs.index.tables import Index
from memfs.text.ids import PREFIX
from memfs.text.tokens import clip
from memfs.text.unicode import encodable

CANDIDATES = 8
LONGEST_NAME = 1000
BARE = re.compile(r"[0-9a-z]{4,12}")
LETTERS = "efnrdstckwg"
HINT = "Ids are shown by `memfs recall` and `memfs facts`, and at the end of each bullet."


def resolve(index: Index, name: str, root: Path | None = None) -> str:
    """The full id. For a person's own note, which has none, its path."""
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
        raise NotFoundError("That is no id, page or link.", HINT)
    typed = encodable(name).strip()
    target, _, anchor = typed.removeprefix("!").strip("[]").partition("|")[0].partition("#")
    id = (anchor if anchor.startswith("^") else target).lstrip("^").lower()
    found = _starting(index, id) if PREFIX.fullmatch(id) else []
    if not found and target != typed and not typed.endswith("]]"):  # a file's name may hold what a link reserves
        found = _files(index, typed, root)
    if not found and not anchor.startswith("^"):
        found = _files(index, target.strip(), root)
    if not found and BARE.fullmatch(id):
        found = [full for letter in LETTERS for full in _starting(index, f"{letter}-{id}")]
    if len(found) == 1:
        return found[0]
    if found:
        raise NotFoundError(f"`{clip(typed, 80)}` could be {_listed(index, found)}.", "Give more of it.")
    near = _nearest(index, id) if PREFIX.fullmatch(id) else []
    hint = f"The nearest: {_listed(index, near)}." if near else HINT
    raise NotFoundError(f"Nothing in this vault is named `{clip(typed, 80)}`.", hint)


def _starting(index: Index, prefix: str) -> list[str]:
    letter, limit = prefix[0], CANDIDATES + 1
    if letter in "enr":
        return index.events.starting(prefix, limit)
    facts = index.facts.starting(f"f{prefix[1:]}", limit) if letter in "fpi" else []
    found = [f"{'p' if letter == 'p' else 'f'}{id[1:]}" for id in facts]
    return found + index.pages.starting(prefix, limit) + index.sources.starting(prefix, limit)


def _nearest(index: Index, id: str) -> list[str]:
    """Ids that share the longest start with a mistyped one."""
    return next((found for length in range(len(id) - 1, 3, -1) if (found := _starting(index, id[:length]))), [])


def _files(index: Index, name: str, root: Path | None) -> list[str]:
    path = name.replace("\\", "/").removeprefix("./")
    if root and "\0" not in name and not index.files.get(path) and (given := Path(name).resolve()).is_relative_to(root):
        path = given.relative_to(root).as_posix() if index.files.get(given.relative_to(root).as_posix()) else path
    path = path if path.lower().endswith(".md") else f"{path}.md"
    paths = [path] if index.files.get(path) else index.files.ending(path, CANDIDATES + 1)
    return [page.id if (page := index.pages.at(path)) else path for path in paths]


def _listed(index: Index, ids: list[str]) -> str:
    def described(id: str) -> str:
        found = index.docs.get(id) or index.events.get(id) or index.facts.get(f"f{id[1:]}")
        words = page.path if (page := index.pages.get(id)) else found.text if found else ""
        return f"{id} ({clip(words, 40)})" if words else id

    return ", ".join(map(described, ids[:CANDIDATES])) + (" or others" if len(ids) > CANDIDATES else "")
