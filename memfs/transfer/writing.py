"""Changing files for the other side. What its edits mean is in its logs, so none of this is read as an edit here."""

from memfs.config import SETTINGS_FILE
from memfs.errors import StorageError
from memfs.pages.files import File, Pages
from memfs.pages.publish import mark_linking, mark_stale
from memfs.vault import Vault, files
from memfs.vault.folder import inside


def obstacle(vault: Vault, path: str) -> str | None:
    """What on this disk keeps a file from having that path."""
    try:
        place = inside(vault.root, path)
    except StorageError:
        return "a symbolic link is in the way"
    folders = place.parents[: path.count("/")]
    if place.is_dir() or any(folder.is_file() for folder in folders):
        return "a file and a folder would have the same name"
    return "it is in another vault" if any((folder / SETTINGS_FILE).exists() for folder in folders) else None


def put(pages: Pages, path: str, data: bytes, before: bytes | None, page: str | None) -> bool:
    """Return False if the file no longer holds `before`."""
    place, index = pages.store.vault.file(path), pages.store.index
    if page:
        # First: read as a save, a page that lacks this device's latest edits would undo them.
        mark_stale(pages, index.pages.at(path))
        pages.index(File(path, data, ""), page)
        mark_stale(pages, index.pages.at(path))
    return data == before or files.replace(place, data, before)


def remove(pages: Pages, path: str, before: bytes | None) -> bool:
    """A page that goes so retracts nothing, and is written again for any facts that it still has."""
    place, index = pages.store.vault.file(path), pages.store.index
    if files.read(place) != before:
        return False
    if page := index.pages.at(path):
        mark_stale(pages, page)
        mark_linking(pages)
        pages.forget(path)
    with files.explained("remove", place):
        place.unlink(missing_ok=True)
    files.remove_empty(place.parents[: path.count("/")])
    return True
