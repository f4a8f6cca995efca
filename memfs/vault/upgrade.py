"""From an earlier format to this one. Its lines read as they are, so only the number in `memfs.yaml` changes."""

import json
from pathlib import Path
from typing import Any

import yaml

from memfs.config import FORMAT, SETTINGS_FILE
from memfs.errors import StorageError
from memfs.vault import files


def upgrade(root: Path) -> None:
    """Before the first new line is written, so that an earlier release refuses the vault rather than misread it."""
    path = (root / SETTINGS_FILE).resolve()
    data = files.read(path) or b""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    settings: Any = yaml.compose(text, yaml.SafeLoader)
    *_, number = (value for key, value in settings.value if key.value == "format")
    text = f"{text[: number.start_mark.index]}{FORMAT}{text[number.end_mark.index :]}"
    if not files.replace(path, text.encode(encoding), data):
        raise StorageError(f"{path} changed while memfs upgraded the vault.", "Try again.")
