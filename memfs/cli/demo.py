"""A first look."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from memfs.cli.app import JsonOption, app, say, say_json
from memfs.cli.trace import tree


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new or empty folder.")] = Path("memfs-demo"),
    writer: Annotated[bool, typer.Option(help="Pages from a model's recorded replies, or from rules.")] = True,
    json: JsonOption = False,
) -> None:
    """Build a vault from a fictional history, then show a recall and a trace."""
    from memfs.demo import QUESTION, open_demo

    with open_demo(folder.expanduser(), writer) as memory:
        recalled = memory.recall(QUESTION, budget=120)
        pinned = [f"p{fact.id[1:]}" for fact in memory.facts() if fact.pinned]
        traces = [
            memory.trace(id) for id in (*(f"p{h.id[1:]}" for h in recalled.hits[:1] if h.layer == "fact"), *pinned[:1])
        ]
    if json:
        say_json({"path": memory.path, "recall": recalled, "traces": traces})
        return
    say(f"{folder} is a vault, built from a fictional history.")
    say("Its pages come from a model's recorded replies; --no-writer shows them without one.\n" * writer)
    say(f'$ memfs recall "{QUESTION}"\n{recalled.text}')
    for node in traces:
        print(f"\n$ memfs trace {node.id[:8]}", *tree(node), sep="\n")
    say(f"\nOpen {folder} in Obsidian and start at persona.md, or: memfs serve --vault {shlex.quote(str(folder))}")
