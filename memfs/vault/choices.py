"""Saving a person's choice in this machine's settings. The rest of the file stays as they wrote it."""

import re

import yaml

from memfs.config import MACHINE_FILE, config_folder, read_yaml
from memfs.errors import MemfsError
from memfs.markdown.blocks import newline_of
from memfs.text.unicode import decoded
from memfs.vault import files


def save_choice(name: str, value: str) -> None:
    path = config_folder() / MACHINE_FILE
    old = files.read(path)
    wanted, text = (read_yaml(path) if old else {}) | {name: value}, decoded(old or b"").text
    line, newline = f'{name}: "{value}"', newline_of(text)
    text, found = re.subn(rf"^{name}[ \t]*:[^\r\n]*", line, text, flags=re.M)
    text = text if found else f"{text.rstrip()}{newline * bool(text.strip())}{line}{newline}"
    try:
        saved = yaml.safe_load(text) == wanted and files.replace(path, text.encode(), old)
    except yaml.YAMLError:
        saved = False
    if not saved:
        raise MemfsError(f"memfs cannot add a line to {path}.", f"Set `{name}` to `{value}` there yourself.")
