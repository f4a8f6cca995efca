"""The resolver: a tree from any line down to its raw text."""

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json
from memfs.markdown.escape import printable
from memfs.text.tokens import clip, one_line

if TYPE_CHECKING:
    from memfs.trace import Node

SHOWN = 300  # characters of a node's text
AROUND = 100  # and on each side of a quoted span
BOLD, DIM, MARKED = "1", "2", "1;33"


@app.command()
def trace(
    id: Annotated[str, typer.Argument(metavar="ID", help="Any id or a unique start of one, a page, or a wikilink.")],
    up: Annotated[bool, typer.Option("--up", help="Show what was built on it.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Print its exact text, whole.")] = False,
    lines: Annotated[str | None, typer.Option(metavar="RANGE", help="Print these lines of it, such as 40-80.")] = None,
    grep: Annotated[str | None, typer.Option(metavar="TEXT", help="Print the lines of it that hold this.")] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Follow a line down to the words that it came from."""
    with open_memory(vault) as memory:
        if not (full or lines is not None or grep is not None):
            node = memory.trace(id, up=up)
            say_json(node) if json else print("\n".join(tree(node)))
        elif json:
            say_json({"text": memory.read(id, lines=lines, grep=grep)})
        elif lines is not None or grep is not None:
            say(memory.read(id, lines=lines, grep=grep))
        else:
            from memfs.memory import workspace_of
            from memfs.trace import pieces

            workspace = workspace_of(memory)
            for piece in pieces(workspace.pages, workspace.resolve(id)):
                sys.stdout.write(printable(piece) if sys.stdout.isatty() else piece)


def tree(node: "Node", first: str = "", rest: str = "") -> Iterator[str]:
    place = f"{node.path}:{node.line}" if node.line else node.path or ""
    head = [_styled(node.layer, BOLD), node.id * (node.id != node.path), _plain(node.label), _styled(place, DIM)]
    yield first + "  ".join(filter(None, head))
    bar = rest + ("│  " if node.children else "   ")
    yield from (bar + line for line in (_words(node), *(_styled(f"({note})", DIM) for note in node.notes)) if line)
    for at, child in enumerate(node.children, 1):
        last = at == len(node.children)
        yield from tree(child, rest + ("└─ " if last else "├─ "), rest + ("   " if last else "│  "))


def _words(node: "Node") -> str:
    if not node.span:
        return _plain(clip(node.text, SHOWN))
    start, end = node.span
    before, after = node.text[max(0, start - AROUND) : start], node.text[end : end + AROUND]
    before = "…" + before.partition(" ")[2] if start > AROUND else before
    after = after.rpartition(" ")[0] + "…" if len(node.text) > end + AROUND else after
    quote = _styled(f"»{clip(node.text[start:end], 2 * SHOWN)}«", MARKED)
    return f"{_plain(before + '.')[:-1]}{quote}{_plain('.' + after)[1:]}"


def _plain(text: str) -> str:
    return printable(one_line(text))


def _styled(text: str, style: str) -> str:
    coloured = text and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{style}m{_plain(text)}\x1b[0m" if coloured else _plain(text)
