"""A project is named after its repository, so that clones, worktrees and subfolders are one project."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

HOME = re.compile(r"(?:[A-Za-z]:|/mnt/[a-z]|/var)?/(?:(?:Users|home)/[^/]+|root)(?=/|$)")
SCRATCH = re.compile(r"(?:/private)?(?:/var)?/tmp|/(?:Desktop|Documents|Downloads)|[A-Za-z]:|")
# Tools that keep worktrees away from the repository name it in the path.
WORKTREE_STORE = re.compile(r"/(?:\.codex/worktrees/[^/]+|\.cursor/worktrees|conductor/workspaces)/([^/]+)")
WORKTREE = re.compile(r"(?:/\.claude/|/\.?|[._-])worktrees?/|/\.(?:trees|conductor)/")
# Folders that lie inside a repository. `src` also holds people's clones, so it counts only at the end.
INNER = re.compile(r"(?<=.)/(?:(?:cmd|internal|pkg|crates|packages|node_modules|tests?|docs|\.github)(?:/|$)|src$)")
ORIGIN = re.compile(r'^\[remote "origin"\][^\[]{0,500}?^[ \t]*url[ \t]*=[ \t]*(\S+)', re.M)
LONGEST_PATH = 4096
CWD = re.compile(r'"cwd": ?("(?:[^"\\]|\\.){1,4096}")')
DASHED_START = re.compile(
    r"(?:[A-Za-z]-|-mnt-[a-z])?-(?:(?:Users|home)-[^-]+|root)?"
    r"(?:-+(?:code|src|dev|git|github|repos|projects|work|workspace|documents|desktop|developer)(?=-|$))*-*",
    re.I,
)


def project_of(cwd: str | Path, remote: str | None = None) -> str | None:
    """The project that a working folder belongs to, or None for a home or scratch folder.

    The repository's remote decides, as given or as found on disk. For a folder that is gone, its path does.
    """
    path = str(cwd)[:LONGEST_PATH].replace("\\", "/").rstrip("/")
    return (_remote_name(remote) if remote else None) or _on_disk(Path(path)) or _by_path(path)


def session_project(folders: Iterable[str]) -> str | None:
    """The project of a session that worked in these folders, in this order: agents wander into subfolders."""
    root = ""
    for folder in folders:
        if not root or (root.startswith((folder + "/", folder + "\\")) and _is_inner(root, folder)):
            root = folder
    return project_of(root) if root else None


def folder_project(folder: Path) -> str | None:
    """The project of one of Claude Code's folders, which is named after a path with a dash for each other sign.

    A transcript in it has that path. Without one, the disk may; or else the name is what follows the usual folders.
    """
    with suppress(OSError, ValueError):
        for transcript in islice(folder.glob("*.jsonl"), 20):
            for cwd in map(json.loads, CWD.findall(start_of(transcript))):
                if _dashed(cwd) == folder.name:
                    return project_of(cwd)
    if path := _undashed(Path(folder.absolute().anchor), folder.name):
        return project_of(path)
    start = DASHED_START.match(folder.name)
    return folder.name[start.end() if start else 0 :].partition("--")[0] or None


def _dashed(path: object) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def _undashed(above: Path, name: str) -> Path | None:
    if _dashed(above) == name:
        return above
    with suppress(OSError):
        below = (path for path in above.iterdir() if f"{name}-".startswith(f"{_dashed(path)}-"))
        return next(filter(None, (_undashed(path, name) for path in below)), None)
    return None


def _is_inner(start: str, parent: str) -> bool:
    """A visit to the folder that holds one's clones does not make that the project."""
    return _on_disk(Path(start)) is None and _by_path(parent.replace("\\", "/")) is not None


def _on_disk(folder: Path) -> str | None:
    try:
        if not folder.is_absolute() or str(folder).startswith(("//", "\\\\")) or not folder.is_dir():
            return None
        for root in (folder, *folder.parents):
            if root == Path.home():  # a repository of dotfiles is not the project of everything below it
                break
            if (root / ".git").exists():
                return _repository_name(root)
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def _repository_name(root: Path) -> str:
    git = root / ".git"
    if git.is_file():
        git = root / start_of(git).removeprefix("gitdir:").strip()
        git = (git / start_of(git / "commondir").strip()).resolve()
    origin = ORIGIN.search(start_of(git / "config"))
    local = git.parent.name if git.name.startswith(".") else git.name.removesuffix(".git")
    return (_remote_name(origin[1]) if origin else None) or local


def start_of(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8", errors="replace") as text:
        return text.read(65536)


def _remote_name(url: str) -> str | None:
    return re.split(r"[/:\\]", url.removesuffix("/.git").rstrip("/"))[-1].removesuffix(".git") or None


def _by_path(path: str) -> str | None:
    if home := HOME.match(path):
        path = path[home.end() :]
    if store := WORKTREE_STORE.search(path):
        return store[1]
    if (worktree := WORKTREE.search(path)) and worktree.start():
        path = path[: worktree.start()]
    if inner := INNER.search(path):
        path = path[: inner.start()]
    return None if SCRATCH.fullmatch(path) or "/" not in path else path.rpartition("/")[2]
