"""What every command shares: the application, the common options, and printing."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memfs.markdown.escape import printable

if TYPE_CHECKING:
    from memfs import Memory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # importing rich would double the time of --help
    pretty_exceptions_enable=False,
)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"memfs {version('memfs-vault')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Memory for AI agents, kept in files that people can read."""


VaultOption = Annotated[
    Path | None,
    typer.Option("--vault", metavar="DIR", help="The vault. Default: MEMFS_VAULT, the nearest one above, or ~/memfs."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def open_memory(vault: Path | None) -> "Memory":
    from memfs import Memory
    from memfs.config import find_vault

    return Memory(find_vault(vault))


def say(text: str = "") -> None:
    """Print a result. Stored text cannot steer the terminal."""
    print(printable(text))


def say_json(value: Any) -> None:
    from memfs.records import as_json

    print(json.dumps(as_json(value), indent=2))


def warn(text: str) -> None:
    print(f"memfs: {printable(text)}", file=sys.stderr)
