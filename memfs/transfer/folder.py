"""`pull` and `push`, from opening the folder to recording what is in step."""

from contextlib import closing
from pathlib import Path

from memfs.config import SETTINGS_FILE
from memfs.errors import MemfsError
from memfs.transfer.link import Link, address_of, link_of, trust
from memfs.transfer.pulling import Puller, Report
from memfs.transfer.pushing import Pusher
from memfs.transfer.remote import Remote, connected
from memfs.vault import files
from memfs.workspace import Workspace


def pull(root: Path, key: str, url: str | None = None) -> Report:
    """With an address, the folder may be new."""
    return _transfer(root, key, url, pushing=False)


def push(root: Path, key: str) -> Report:
    return _transfer(root, key, None, pushing=True)


def _transfer(root: Path, key: str, url: str | None, pushing: bool) -> Report:
    root = root.expanduser().resolve()
    if url and not link_of(root) and (root.is_file() or any(root.glob("[!.]*"))):
        raise MemfsError(f"{root} is not empty.", "Pull into a new folder, and then move your notes into it.")
    with connected(url or address_of(root), key) as remote:
        if not link_of(root) or not (root / SETTINGS_FILE).exists():
            _begin(root, remote)
        with closing(Workspace(root)) as workspace, workspace.store.writing():
            account, theirs = remote.manifest()
            link = _link(root, remote.url, account)
            puller = Puller(workspace, remote, link)
            try:
                puller.pull(theirs)
                if pushing:
                    Pusher(puller).push()
            finally:
                link.save(root)
    return puller.report


def _begin(root: Path, remote: Remote) -> None:
    account, theirs = remote.manifest()
    if SETTINGS_FILE not in theirs or (settings := remote.fetch(theirs[SETTINGS_FILE])) is None:
        raise MemfsError(f"{remote.url} gave no {SETTINGS_FILE}.", "Try again, or tell its operator.")
    _link(root, remote.url, account)
    files.replace(root / SETTINGS_FILE, settings, None)


def _link(root: Path, url: str, account: str) -> Link:
    link = link_of(root)
    if link and link.account != account:
        cause = f"{root} holds the vault of {link.account}, and MEMFS_KEY is a key of {account}."
        raise MemfsError(cause, "Set that account's key, or pull into another folder.")
    if not link or link.url != url:  # it may be another hub, and what that lacks was never deleted
        (link := Link(url, account)).save(root)
    trust(root, url)
    return link
