"""Settings. A vault may come from someone else, so `memfs.yaml` never says where text or keys go."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import tzinfo
from pathlib import Path, PurePosixPath
from typing import Any

from memfs.errors import MemfsError
from memfs.text.ids import fingerprint

FORMAT = 2
SETTINGS_FILE = "memfs.yaml"
MACHINE_FILE = "config.yaml"
LARGEST_SETTINGS = 64 * 1024
STATE_FOLDERS: dict[Path, Path] = {}  # by the folder of a replica's copies, whose state lies in its cache too
WRITERS = ("off", "claude", "codex", "endpoint", "command", "agent")
EMBEDDERS = ("local", "endpoint", "off")
DEFAULT_PATHS = {
    "persona": "persona.md",
    "inbox": "inbox.md",
    "scenes": "scenes",
    "canvases": "canvases",
    "skills": "skills",
    "transcripts": "transcripts",
    "raw": "raw",
    "refs": "refs",
    "ledger": "ledger",
    "tasks": "tasks",
    "wiki": "wiki",
}


@dataclass(frozen=True)
class VaultSettings:
    """`memfs.yaml`, which travels with the vault."""

    warnings: tuple[str, ...] = ()  # about the file; the other fields are its keys
    format: int = FORMAT
    paths: Mapping[str, str] = field(default_factory=lambda: dict(DEFAULT_PATHS))
    owner: str | None = None  # what facts call the user, where messages carry no name
    ignore: tuple[str, ...] = ()  # glob patterns of notes to leave out of the index
    timezone: tzinfo | None = None  # where the speaker is, for sources that give only UTC

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name != "warnings"]


@dataclass(frozen=True)
class MachineSettings:
    """`config.yaml` in `config_folder()`. The variable `MEMFS_<NAME>` overrides each setting."""

    embedder: str = "local"
    embed_url: str | None = None
    embed_model: str | None = None  # the endpoint's model; for `local`, a hub name or a folder
    embed_key: str | None = field(default=None, repr=False)
    embed_query_prefix: str | None = None  # for a model that wants prefixes, where its own files name none
    embed_text_prefix: str | None = None
    chat_url: str | None = None
    chat_model: str | None = None
    chat_key: str | None = field(default=None, repr=False)
    chat_timeout: str = "300"  # seconds for one reply: a model on a CPU is slow
    distiller: str = "local"  # or `model`, with which every `distill` has the writer read what is new
    writer: str | None = None  # one of WRITERS; None until the person has been asked
    writer_model: str | None = None  # for `claude` and `codex`
    writer_command: str | None = None
    writer_daily_tokens: str = "200000"  # for each vault, in the background
    writer_job_tokens: str = "12000"  # of conversation or facts in one job

    @property
    def chosen_writer(self) -> str | None:
        if self.writer in (None, "off"):
            return "endpoint" if self.distiller == "model" else None
        return self.writer

    @property
    def writes_unasked(self) -> bool:
        """Whether a model may be called in the background."""
        return self.writer not in (None, "off", "agent")


def config_folder() -> Path:
    return _own_folder("config")


def state_folder() -> Path:
    return _own_folder("state")


def vault_state(root: Path) -> Path:
    """What this machine keeps about a vault, outside it."""
    root = root.expanduser().resolve()
    return (STATE_FOLDERS.get(root.parent) or state_folder() / "vaults") / fingerprint(root)


def find_vault(given: str | Path | None = None) -> Path:
    """The given folder, else `MEMFS_VAULT`, else the nearest parent with a `memfs.yaml`, else `~/memfs`."""
    if chosen := given or os.environ.get("MEMFS_VAULT"):
        return Path(chosen).expanduser()
    here = Path.cwd()
    return next((p for p in (here, *here.parents) if (p / SETTINGS_FILE).is_file()), Path.home() / "memfs")


def vault_settings(root: Path) -> VaultSettings:
    path = root / SETTINGS_FILE
    if not path.is_file():
        raise MemfsError(f"{root} is not a memfs vault.", "Run `memfs init` on it, or choose another with --vault.")
    data = read_yaml(path)
    version = data.get("format")
    if not isinstance(version, int) or version < 1:
        raise MemfsError(f"{path} names no format.", f"Restore the line `format: {FORMAT}`.")
    if version > FORMAT:
        raise MemfsError(f"{root} has format {version}, and this memfs reads up to {FORMAT}.", "Upgrade memfs.")
    paths = DEFAULT_PATHS | _typed(data, "paths", dict, path)
    for name, value in paths.items():
        parts = PurePosixPath(value).parts if isinstance(value, str) and not set(value) & set("\\:\0") else ()
        if not parts or any(part.startswith((".", "/")) for part in parts):
            raise MemfsError(f"{path}: the path of `{name}` is not inside the vault.", "Give a plain relative path.")
    return VaultSettings(
        warnings=(*_unknown(data, VaultSettings.names()), *_unknown(paths, list(DEFAULT_PATHS))),
        format=version,
        paths={name: PurePosixPath(paths[name]).as_posix() for name in DEFAULT_PATHS},
        owner=_typed(data, "owner", str, path) or None,
        ignore=tuple(map(str, _typed(data, "ignore", list, path))),
        timezone=_zone(_typed(data, "timezone", str, path), path),
    )


def _unknown(given: Iterable[object], known: Sequence[str]) -> list[str]:
    """A misspelt `ignore` would expose private notes without a word."""
    choice = f"has no effect. Choose from {', '.join(known)}."
    return [f"{SETTINGS_FILE}: `{key!s:.60}` is no setting, and {choice}" for key in given if key not in known]


def machine_settings() -> MachineSettings:
    path = config_folder() / MACHINE_FILE
    data = read_yaml(path) if path.is_file() else {}
    names = [f.name for f in fields(MachineSettings)]
    if unknown := sorted(map(str, set(data) - set(names))):
        raise MemfsError(f"{path} has an unknown setting, `{unknown[0]}`.", f"The settings are {', '.join(names)}.")
    data |= {name: "off" for name in ("embedder", "writer") if data.get(name) is False}  # as YAML reads a bare `off`
    data |= {name: "0" for name in ("writer_daily_tokens", "writer_job_tokens") if data.get(name) == 0}
    values = {name: os.environ.get(f"MEMFS_{name.upper()}") or data.get(name) for name in names}
    values |= {name: str(values[name] or "").lower() for name in ("embedder", "distiller", "writer")}
    settings = MachineSettings(**{name: str(value) for name, value in values.items() if value})
    for name, choices in (("embedder", EMBEDDERS), ("distiller", ("local", "model")), ("writer", WRITERS)):
        if getattr(settings, name) not in (None, *choices):
            raise MemfsError(f"Unknown {name} `{getattr(settings, name)}`.", f"Choose {' or '.join(choices)}.")
    for name in ("writer_daily_tokens", "writer_job_tokens"):
        if not re.fullmatch(r"[0-9]{1,10}", getattr(settings, name)):
            raise MemfsError(f"The setting `{name}` is not a whole number.", "Write it in digits alone, like 12000.")
    return settings


def read_yaml(path: Path) -> dict[str, Any]:
    """A small file of settings, as a mapping."""
    import yaml

    try:
        if path.stat().st_size > LARGEST_SETTINGS:
            raise MemfsError(f"{path} is larger than {LARGEST_SETTINGS // 1024} KiB.", "Keep only settings in it.")
        data = yaml.safe_load(path.read_bytes())
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise MemfsError(f"Cannot read {path}: {' '.join(str(error).split())}.", "Mend that file.") from error
    if not isinstance(data, dict | None):
        raise MemfsError(f"{path} does not hold `name: value` lines.", "Mend that file.")
    return data or {}


def _typed(data: Mapping[str, Any], name: str, kind: type, path: Path) -> Any:
    value = data.get(name) or kind()
    if not isinstance(value, kind):
        wanted = {"dict": "a mapping", "list": "a list", "str": "text"}[kind.__name__]
        raise MemfsError(f"{path}: `{name}` must be {wanted}.", "Mend that line.")
    return value


def _zone(name: str, path: Path) -> tzinfo | None:
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise MemfsError(f"{path}: `{name:.60}` is no time zone.", "Name one like Europe/Lisbon.") from error


def _own_folder(purpose: str) -> Path:
    if home := os.environ.get("MEMFS_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_config_path("memfs") if purpose == "config" else platformdirs.user_state_path("memfs")
