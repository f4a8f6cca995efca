"""Forgetting."""

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say_json
from memfs.cli.facts import IdArgument, say_facts


@app.command()
def forget(id: IdArgument, vault: VaultOption = None, json: JsonOption = False) -> None:
    """Retract a fact, or the facts of a page or a message."""
    with open_memory(vault) as memory:
        found = memory.forget(id)
    say_json(found) if json else say_facts(found)
