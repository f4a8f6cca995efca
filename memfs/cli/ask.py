"""`memfs ask`."""

from typing import Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.text.tokens import clip


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What to answer from memory.")],
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The most evidence to give the model.")] = 2000,
    project: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this project. Repeatable.")] = None,
    save: Annotated[bool, typer.Option(help="Keep a verified finding as a fact.")] = True,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer through your chat model, with checked citations. Without one, print the evidence."""
    with open_memory(vault) as memory:
        answer = memory.ask(" ".join(question), budget, save=save, project=project)
    if as_json:
        say_json(answer)
        return
    say(str(answer))
    if answer.citations:
        say("\n" + "\n".join(f"{citation.id}  “{clip(citation.quote, 200)}”" for citation in answer.citations))
    if answer.saved:
        warn(f"Kept as the fact {answer.saved}. `memfs forget {answer.saved}` takes it back.")
    if answer.problem and answer.problem != answer.evidence:
        warn(answer.problem)
