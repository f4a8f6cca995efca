"""The command line. Each module holds a group of commands, and imports what they need only when they run."""

import io
import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.errors import MemfsError


if TYPE_CHECKING:
    from typer import Typer

# As --help lists them: what a new user needs comes first.
ORDER = (
    "demo", "init", "ingest", "connect", "remember", "recall", "ask", "trace", "facts", "history", "doubts",
    "correct", "confirm", "forget", "restore", "watch", "run", "canvas", "skills", "mcp", "serve",
    "distill", "status", "check", "reindex",
)  # fmt: skip


def application() -> "Typer":
    from memfs.cli.app import app

    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        import_module(f"memfs.cli.{path.stem}")
    places = {name: place for place, name in enumerate(ORDER)}
    app.registered_commands.sort(key=lambda c: places.get(c.name or getattr(c.callback, "__name__", ""), len(ORDER)))
    return app


def main() -> None:
    """Run a command. A failure is one line on standard error, and a non-zero exit."""
    from memfs.cli.app import warn

    app = application()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that lacks a character must not end the command
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("memfs: %(message)s"))
    logging.getLogger("memfs").addHandler(handler)
    logging.getLogger("memfs").propagate = False
    try:
        app(prog_name="memfs")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        sys.exit(141)
    except (MemfsError, OSError) as error:
        warn(" ".join(str(error).split()))
        sys.exit(1)
