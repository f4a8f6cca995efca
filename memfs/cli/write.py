"""The writer: choosing it, running it, and handing its jobs to an agent."""

import os
import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, open_memory, say, say_json, warn
from memfs.errors import MemfsError
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs import Memory
    from memfs.config import MachineSettings
    from memfs.health import WriterStatus
    from memfs.writer.running import Written

SENT = (
    "your messages, imported notes, the assistant's replies and commands (no tool output), and the commits, documents "
    "and code of attached folders"
)
ASK_FROM = 8  # jobs; fewer are no backfill


@app.command()
def write(
    use: Annotated[
        str | None,
        typer.Option(metavar="WRITER", help="Only choose: claude, codex, endpoint, command, agent or off."),
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Read all history again. Your edits stand.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before a backfill.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the jobs and tokens that wait.")] = False,
    next_job: Annotated[bool, typer.Option("--next", help="Print one job, for an agent to do.")] = False,
    submit: Annotated[
        str | None, typer.Option(metavar="JOB_ID", help="Take that job's reply, as JSON, on standard input.")
    ] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Have a model read conversations and write the pages. Each line is checked against its quotes."""
    if sum((use is not None, next_job, submit is not None, again or dry_run)) > 1:
        raise MemfsError("Those options do not go together.", "Give one of --use, --next, --submit and --again.")
    if use is not None:
        told = _choose(use.strip().lower())
        say_json({"writer": use.strip().lower()}) if json else say(told)
        return
    with open_memory(vault) as memory:
        if next_job:
            _hand_out(memory, json)
        elif submit is not None:
            _take_in(memory, submit, json)
        elif (written := _run(memory, again, yes or json, dry_run, json)) and written.problem:
            raise MemfsError(written.problem)


def offer(memory: "Memory", client: str | None = None) -> None:
    """At a terminal, ask once whether to use a writer. With one, offer to read the history that waits."""
    from memfs.config import machine_settings
    from memfs.vault.choices import save_choice

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return
    settings = machine_settings()
    if settings.writer is None and not settings.chosen_writer and (name := _at_hand(settings, client)):
        wanted = typer.confirm(f"Let {name} write your pages? {_terms(name, settings)}", default=False)
        save_choice("writer", name if wanted else "off")
        say("`memfs write --use off` stops it." if wanted else f"`memfs write --use {name}` turns it on later.")
        settings = machine_settings()
    if settings.writes_unasked and ((waiting := memory.status().writer).unread or waiting.wiki):
        written = _run(memory, again=False, yes=False, dry_run=False, json=False, ask_from=1)
        if written and written.problem:
            warn(written.problem)


def status_rows(writer: "WriterStatus") -> list[tuple[str, str]]:
    if writer.name == "off" and not writer.tokens_month:
        return [("Writer", "off, so rules make the pages; see `memfs write --help`")]
    cap = f" of {writer.daily_tokens:,}" * (writer.name not in ("off", "agent"))
    spent = f"{writer.tokens_today:,}{cap} tokens today, {writer.tokens_month:,} this month"
    waits = (
        (writer.unread, "conversation", "read"),
        (writer.unchecked, "line", "check"),
        (writer.unarranged, "fact", "arrange"),
        (writer.wiki, "wiki job", "do"),
    )
    waiting = ", ".join(f"{counted(count, noun)} to {verb}" for count, noun, verb in waits if count)
    return [("Writer", f"{writer.name}; {spent}"), *[("Waiting", f"{waiting}; run `memfs write`")] * bool(waiting)]


def _run(
    memory: "Memory", again: bool, yes: bool, dry_run: bool, json: bool, ask_from: int = ASK_FROM
) -> "Written | None":
    from memfs.cli.progress import shown_progress
    from memfs.memory import workspace_of
    from memfs.writing import jobs_of

    workspace = workspace_of(memory)
    jobs, name = jobs_of(workspace), workspace.settings().chosen_writer
    estimate = jobs.estimate(again)
    price = f"about {counted(estimate.jobs, 'job')} and {round(estimate.tokens, -3):,} tokens"
    reading = [f"reading {counted(estimate.conversations, 'conversation')}"] * bool(
        estimate.conversations or not estimate.wiki
    )
    work = " and ".join([*reading, *["writing the wiki"] * bool(estimate.wiki)])
    told = f"{work.capitalize()} takes {price}."
    if dry_run:
        say_json(estimate) if json else say(told if estimate.jobs else "No conversation waits.")
        return None
    if again and name in (None, "agent"):
        jobs.reread()
        say_json(estimate) if json else say(f"{told} `memfs write --next` hands them out.")
        return None
    if name not in (None, "agent") and estimate.jobs >= ask_from:
        if yes or not sys.stdin.isatty():
            warn(told)
        elif not typer.confirm(f"{told} Have {name} do that now?", default=False):
            say("`memfs write` does it later. In the background, only the last week is read.")
            return None
    with shown_progress() as progress:
        written = memory.write(again=again, progress=progress)
    passed = counted(written.facts, "line" if estimate.wiki else "fact")
    lines = f"{passed} passed the check, and {written.dropped:,} did not"
    done = f"Did {counted(written.jobs, 'job')} for {counted(written.tokens, 'token')}: {lines}."
    if json:
        say_json(written)
    elif written.jobs or not written.problem:
        say(done if written.jobs else "Nothing waits.")
    return written


def _hand_out(memory: "Memory", as_json: bool) -> None:
    from memfs.memory import workspace_of
    from memfs.writing import as_text, next_job

    job = next_job(workspace_of(memory))
    if as_json:
        say_json(job or {})
    else:
        say(f"{as_text(job)}\nSubmit it with `memfs write --submit {job.id}`." if job else "No job waits.")


def _take_in(memory: "Memory", id: str, as_json: bool) -> None:
    from memfs.memory import workspace_of
    from memfs.text.unicode import decoded
    from memfs.writer.jobs import LONGEST_REPLY
    from memfs.writing import submit

    told = submit(workspace_of(memory), id, decoded(sys.stdin.buffer.read(4 * LONGEST_REPLY + 4)).text)
    say_json({"id": id, "result": told}) if as_json else say(told)


def _choose(name: str) -> str:
    from dataclasses import replace

    from memfs.config import WRITERS, machine_settings
    from memfs.providers.chats import writer_for
    from memfs.vault.choices import save_choice

    if name not in WRITERS:
        raise MemfsError(f"Unknown writer `{name:.40}`.", f"Choose {' or '.join(WRITERS)}.")
    settings = replace(machine_settings(), writer=name)
    writer_for(settings)
    if name in ("claude", "codex") and not shutil.which(name):
        raise MemfsError(f"The command {name} was not found.", "Install it, or choose another writer.")
    save_choice("writer", name)
    if os.environ.get("MEMFS_WRITER", name) != name:
        warn("MEMFS_WRITER is set, and overrides this choice.")
    if name == "off":
        return "`distiller: model` still runs the writer." if settings.chosen_writer else "The writer is off."
    if name == "agent":
        return "An agent can now take the writer's jobs with the MCP tool `write`. memfs itself sends nothing."
    return f"The writer is {name}. {_terms(name, settings)} `memfs write` reads what waits."


def _at_hand(settings: "MachineSettings", client: str | None) -> str | None:
    own = {"claude-code": "claude", "codex": "codex"}.get(client or "")
    if not own and settings.chat_url and settings.chat_model:
        return "endpoint"
    return next((name for name in (own, "claude", "codex") if name and shutil.which(name)), None)


def _terms(name: str, settings: "MachineSettings") -> str:
    from urllib.parse import urlsplit

    where, pays = {
        "claude": ("Claude Code's provider", "your Claude plan or key"),
        "codex": ("Codex's provider", "your ChatGPT plan or key"),
        "endpoint": (urlsplit(settings.chat_url or "").netloc.rpartition("@")[2], "your account there, if it has one"),
    }.get(name, ("your command", "whatever that uses"))
    cap = f"{int(settings.writer_daily_tokens):,} tokens a day"
    return f"It sends {SENT} to {where}, and draws on {pays}: up to {cap} in the background."
