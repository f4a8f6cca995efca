"""A first look."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, app, say, say_json
from memfs.cli.trace import tree

if TYPE_CHECKING:
    from memfs import Memory
    from memfs.trace import Node


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new or empty folder.")] = Path("memfs-demo"),
    by_rule: Annotated[
        bool, typer.Option("--no-writer", help="Make the pages by rule, and not from a model's recorded replies.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Build a vault from a fictional history, then show a recall, some traces, and the reasons behind code."""
    from memfs.demo import QUESTION, SYMBOL, open_demo

    writer = not by_rule
    with open_demo(folder.expanduser(), writer) as memory:
        recalled = memory.recall(QUESTION, budget=120)
        pinned = [f"p{fact.id[1:]}" for fact in memory.facts() if fact.pinned]
        traces = [
            memory.trace(id) for id in (*(f"p{h.id[1:]}" for h in recalled.hits[:1] if h.layer == "fact"), *pinned[:1])
        ]
        traces += _to_code(memory)[:1]
        why = memory.code("why", SYMBOL) if memory.projects() else ""
    if json:
        say_json({"path": memory.path, "recall": recalled, "traces": traces})
        return
    say(f"{folder} is a vault, built from a fictional history.")
    say("Its pages come from a model's recorded replies; --no-writer shows them without one.\n" * writer)
    say(f'$ memfs recall "{QUESTION}"\n{recalled.text}')
    for node in traces:
        print(f"\n$ memfs trace {node.id[:8]}", *tree(node), sep="\n")
    if why:
        say(f"\n$ memfs code why {SYMBOL}\n{why}")
    say(f"\nOpen {folder} in Obsidian and start at persona.md, or: memfs serve --vault {shlex.quote(str(folder))}")


def _to_code(memory: "Memory") -> "list[Node]":
    """The paragraphs of the wiki that cite the symbol's code, and only sources."""
    from memfs.demo import SYMBOL

    found = (memory.trace(hit.id) for hit in memory.recall(SYMBOL, layer="page", budget=4000).hits)
    sourced = (node for node in found if all(source.layer == "source" for source in node.children))
    citing = (node for node in sourced if any(f"def {SYMBOL}" in source.text for source in node.children))
    return sorted(citing, key=lambda node: (len(node.children), node.id))
