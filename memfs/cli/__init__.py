"""The command line. Each module holds a group of commands, and imports what they need only when they run."""

import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from memfs.errors import MemfsError

if TYPE_CHECKING:
    from typer import Typer

# Each command's module, in the order of --help: what a new user needs comes first.
MODULES = {
    "demo": "demo", "init": "vault", "ingest": "vault", "connect": "connect", "attach": "projects", "write": "write",
    "remember": "facts", "code": "projects", "detach": "projects",
    "recall": "recall", "ask": "ask", "trace": "trace", "facts": "facts", "history": "time", "doubts": "time",
    "correct": "facts", "change": "facts", "confirm": "facts", "forget": "forget", "restore": "facts",
    "watch": "watch", "run": "tasks", "canvas": "tasks", "skills": "tasks", "mcp": "mcp", "serve": "serve",
    "distill": "vault", "status": "vault", "check": "vault", "reindex": "vault", "capture": "capture",
    "injections": "injections", "rules": "rules", "team": "team", "pull": "pull", "push": "pull",
}  # fmt: skip


def application(command: str | None = None) -> "Typer":
    """With one known command, only its module is loaded."""
    from memfs.cli.app import app

    for module in [MODULES[command]] if command in MODULES else MODULES.values():
        import_module(f"memfs.cli.{module}")
    order = list(MODULES)
    app.registered_commands.sort(key=lambda each: order.index(each.name or getattr(each.callback, "__name__", "")))
    return app


def main() -> None:
    """Run a command. A failure is one line on standard error, and a non-zero exit."""
    if brief := (command := next(iter(sys.argv[1:]), None)) == "recall":
        gc.disable()  # nearly all that it makes is modules, which the collector would search in vain
    from memfs.cli.app import warn

    app = application(command)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its ANSI code page. A terminal that lacks a character must not end the command.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("memfs: %(message)s"))
    logging.getLogger("memfs").addHandler(handler)
    logging.getLogger("memfs").propagate = False
    try:
        _run_and_leave(app) if brief else app(prog_name="memfs")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        sys.exit(141)
    except (MemfsError, OSError) as error:
        warn(" ".join(str(error).split()))
        sys.exit(1)


def _run_and_leave(app: "Typer") -> None:
    """After a success the vault is closed, and to take the model and the modules apart would only keep the caller."""
    try:
        app(prog_name="memfs")
    except SystemExit as ending:
        if ending.code or not sys.stdout:
            raise
        sys.stdout.flush()
        os._exit(0)
