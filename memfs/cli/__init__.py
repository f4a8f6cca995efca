"""The command line. Each module holds a group of commands, and imports what they need only when they run."""

import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from memfs.errors import MemfsError


def main() -> None:
    """Run a command. A failure is one line on standard error, and a non-zero exit."""
    from memfs.cli.app import app, warn

    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        import_module(f"memfs.cli.{path.stem}")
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
