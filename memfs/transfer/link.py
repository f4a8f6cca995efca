"""What ties a folder to its hub. It holds no key, and no words but the files' names."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from memfs.config import vault_state
from memfs.errors import MemfsError
from memfs.transfer.versions import Version
from memfs.vault import files

LINK_FILE = ".memfs-hub.json"


@dataclass
class Link:
    url: str
    account: str
    base: dict[str, Version] = field(default_factory=dict)  # the hub's files, as the folder last had them

    def save(self, root: Path) -> None:
        files.update(root / LINK_FILE, lambda _: TypeAdapter(Link).dump_json(self))


def link_of(root: Path) -> Link | None:
    if not root.is_dir() or (data := files.read(root / LINK_FILE)) is None:
        return None
    try:
        return TypeAdapter(Link).validate_json(data)
    except ValidationError as error:
        hint = "Pull into a new folder, and copy your edits there."
        raise MemfsError(f"{root / LINK_FILE} is damaged.", hint) from error


def address_of(root: Path) -> str:
    """A folder may come from someone else, so its word alone never says where a key goes."""
    if not (link := link_of(root)):
        raise MemfsError(f"{root} was not pulled from a hub.", "Begin with `memfs pull URL DIR`.")
    if files.read(vault_state(root) / "hub") != link.url.encode():
        hint = "If that is your hub, run `memfs pull URL DIR` once, with that address and this folder."
        raise MemfsError(f"{root} names the hub {link.url}, and was not pulled here.", hint)
    return link.url


def trust(root: Path, url: str) -> None:
    files.update(vault_state(root) / "hub", lambda _: url.encode())
