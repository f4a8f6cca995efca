"""Changing files for the other side. What its edits mean is in its logs, so none of this is read as an edit here."""

from memfs.config import SETTINGS_FILE
from memfs.errors import StorageError
from memfs.pages.files import File, Pages
from memfs.pages.publish import transcript_key_of
from memfs.records.pages import WITH_BULLETS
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
    place = pages.store.vault.file(path)
    if page:
        # First: read as a save, a page that lacks this device's latest edits would undo them.
        _look_again(pages, path)
        pages.index(File(path, data, ""), page)
        _look_again(pages, path)
    return data == before or files.replace(place, data, before)


def remove(pages: Pages, path: str, before: bytes | None) -> bool:
    """A page that goes so retracts nothing, and is written again for any facts that it still has."""
    place, index = pages.store.vault.file(path), pages.store.index
    if files.read(place) != before:
        return False
    if index.pages.at(path):
        _look_again(pages, path)
        index.work.pages.add(page.id for kind in WITH_BULLETS for page in index.pages.of_kind(kind))  # for their links
        pages.forget(path)
    with files.explained("remove", place):
        place.unlink(missing_ok=True)
    files.remove_empty(place.parents[: path.count("/")])
    return True


def _look_again(pages: Pages, path: str) -> None:
    """Have the page at this path brought in step with the logs."""
    index = pages.store.index
    if not (page := index.pages.at(path)):
        return
    if page.kind in WITH_BULLETS:
        index.work.pages.add([page.id])
    elif page.kind == "wiki":
        index.work.wikis.add(index.records.projects())
    elif page.kind == "transcript" and (key := transcript_key_of(pages, page.id)):
        index.work.transcripts.add([key])
