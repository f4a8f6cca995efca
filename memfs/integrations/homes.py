"""Where each client keeps its settings and history."""

import os
import sys
from pathlib import Path


def claude_home() -> Path:
    return _given("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_servers() -> Path:
    """By default this file lies beside the folder, and not in it."""
    return (_given("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def codex_home() -> Path:
    return _given("CODEX_HOME") or Path.home() / ".codex"


def cursor_home() -> Path:
    return Path.home() / ".cursor"


def desktop_home() -> Path:
    folders = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": _given("APPDATA") or Path.home() / "AppData" / "Roaming",
    }
    return folders.get(sys.platform, _given("XDG_CONFIG_HOME") or Path.home() / ".config") / "Claude"


def _given(variable: str) -> Path | None:
    return Path(value).expanduser().absolute() if (value := os.environ.get(variable)) else None
