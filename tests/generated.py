"""The files that the code writes: `docs/cli.md` and `vault-example/`. Run this to write them again."""

import os
import shutil
import tempfile
from pathlib import Path

from typer.main import get_command

from memfs.cli import application
from memfs.demo import REPOSITORY, open_demo

PROJECT = Path(__file__).parent.parent
INTRODUCTION = """\
# Commands

A command works on `--vault DIR`, else on `MEMFS_VAULT`, else on the nearest parent folder with a `memfs.yaml`, else on
`~/memfs`; `memfs team` works on a hub. Results go to standard output, and progress and warnings to standard error.
A failure is one line that names the cause and the remedy, with a non-zero exit.

With `--json` a command prints its result as JSON. These lack that option: {without_json}.

A `TIME` is any usual spelling, such as `2026-06-10` or `2026-06-10T09:00Z`. One without a zone is UTC.

`python tests/generated.py` writes this page from the commands' own help.
"""


def cli_reference():
    commands = get_command(application())
    opening = INTRODUCTION.format(without_json=", ".join(f"`{name}`" for name in _without_json(commands)))
    return opening + "".join(_sections(commands, "memfs"))


def _without_json(group):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from (f"{name} {below}" for below in _without_json(command))
        elif not any("--json" in each.opts for each in command.params):
            yield name


def _sections(group, prefix):
    for name, command in group.commands.items():
        if command.hidden:
            continue
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        usage = " ".join([prefix, name, *(p.metavar or p.name.upper() for p in arguments)])
        yield f"\n## `{usage}`\n\n{' '.join((command.help or '').split())}\n"
        rows = [_row(p) for p in command.params if not {"--vault", "--json"} & set(p.opts) and not p.hidden and p.help]
        yield "\n" + "".join(rows) if rows else ""
        if hasattr(command, "commands"):
            yield from _sections(command, f"{prefix} {name}")


def _row(parameter):
    if parameter.param_type_name == "argument":
        return f"- `{parameter.metavar or parameter.name.upper()}`: {parameter.help}\n"
    names = " / ".join([*parameter.opts, *parameter.secondary_opts])
    value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    default = "" if parameter.is_flag or parameter.default in (None, "") else f" Default: {parameter.default}."
    return f"- `{names}{value}`: {parameter.help}{default}\n"


if __name__ == "__main__":
    (PROJECT / "docs/cli.md").write_text(cli_reference(), "utf-8")
    shutil.rmtree(PROJECT / "vault-example", ignore_errors=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"MEMFS_EMBEDDER": "off", "MEMFS_HOME": home}
        open_demo(PROJECT / "vault-example").close()
    for folder in (".memfs", f"{REPOSITORY}/.git"):
        shutil.rmtree(PROJECT / "vault-example" / folder)
