"""Keeping a folder in step with a vault on a hub."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import VaultOption, app, say, warn
from memfs.config import find_vault
from memfs.errors import MemfsError
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs.transfer.pulling import Report


@app.command()
def pull(
    url: Annotated[str | None, typer.Argument(metavar="[URL]", help="The hub's address, the first time.")] = None,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A new folder, the first time.")] = None,
    vault: VaultOption = None,
) -> None:
    """Bring your vault on a hub into a folder. The key is read from MEMFS_KEY."""
    if url and not (folder or vault):
        raise MemfsError("Give both the hub's address and a folder.", "For a pulled folder, give only --vault DIR.")
    from memfs.transfer.folder import pull

    root = find_vault(folder or vault)
    report = pull(root, _key(), url)
    say(f"Pulled {counted(len(report.pulled), 'file')} into {root}." if report.pulled else "Nothing is new on the hub.")
    _warn_of(report)


@app.command()
def push(vault: VaultOption = None) -> None:
    """Send a pulled folder's edits to its hub, and pull. The key is read from MEMFS_KEY."""
    from memfs.transfer.folder import push

    report = push(find_vault(vault), _key())
    pushed = f"Pushed {counted(len(report.pushed), 'file')}" if report.pushed else "Pushed nothing"
    say(pushed + (f", and pulled {counted(len(report.pulled), 'file')}." if report.pulled else "."))
    _warn_of(report)


def _key() -> str:
    return os.environ.get("MEMFS_KEY", "").strip()


def _warn_of(report: "Report") -> None:
    for path, copy in sorted(report.conflicts.items()):
        warn(f"{path} changed here and on the hub. It now has the hub's version, and yours is in {copy}.")
    for path, why in sorted(report.left_out.items()):
        if path not in report.conflicts.values():
            warn(f"{path} was left out: {why.rstrip('.')}.")
