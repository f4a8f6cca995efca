"""The person's control over what connected agents capture."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memfs.cli.app import JsonOption, VaultOption, app, say, say_json, warn
from memfs.errors import MemfsError, NotFoundError
from memfs.text.times import now

if TYPE_CHECKING:
    from memfs.integrations.controls import Controls

LISTED = 10
YEAR = 365 * 24 * 60  # minutes

capture = typer.Typer(help="Show, pause or limit what connected agents capture.", rich_markup_mode=None)
app.add_typer(capture, name="capture")

FolderArgument = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A folder, with all below it.")]
ConversationOption = Annotated[
    str | None, typer.Option(metavar="ID", help="A conversation's id or the start of it, or `last`.")
]


@capture.callback(invoke_without_command=True)
def show(context: typer.Context, vault: VaultOption = None, json: JsonOption = False) -> None:
    from memfs.config import find_vault
    from memfs.integrations import controls
    from memfs.integrations.hooks import sessions

    if context.invoked_subcommand:
        return
    rules = controls.load()
    recent = [
        {"id": each.id, "client": each.client, "folder": "".join(each.folders[:1])}
        | {"captured": not each.off and not rules.exclusion(each.id, each.folders)}
        for each in sessions.recent(find_vault(vault), 7 * sessions.DAY)[:LISTED]
    ]
    _report(rules, json, recent=recent)
    if recent and not json:
        say("Recent conversations:")
        for each in recent:
            say(f"  {each['id']}  {each['client']}  {each['folder']}{'' if each['captured'] else '  (not captured)'}")


@capture.command()
def pause(
    minutes: Annotated[int | None, typer.Option(min=1, max=YEAR, help="Default: until you resume.")] = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Capture nothing from now on. What is said meanwhile is not captured later either."""
    from memfs.integrations import controls
    from memfs.text.times import stamp

    end = stamp(datetime.now(UTC) + timedelta(minutes=minutes)) if minutes else controls.FOREVER
    _report(controls.change(lambda rules: rules.paused(now(), end)), json)


@capture.command()
def resume(vault: VaultOption = None, json: JsonOption = False) -> None:
    """End a pause."""
    from memfs.integrations import controls

    _report(controls.change(lambda rules: rules.resumed(now())), json)


@capture.command()
def exclude(
    folder: FolderArgument = None,
    conversation: ConversationOption = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Never capture the conversations in a folder, or one conversation."""
    from memfs.integrations import controls

    field, value = _target(folder, conversation, vault)
    if folder and not Path(value).is_dir():
        raise NotFoundError(f"{value} is not a folder.", "For a conversation, use --conversation.")
    rules = controls.change(lambda rules: _with(rules, field, {*getattr(rules, field), value}))
    _report(rules, json)
    warn("What was captured before stays. `memfs forget --purge` removes it.")


@capture.command()
def include(
    folder: FolderArgument = None,
    conversation: ConversationOption = None,
    vault: VaultOption = None,
    json: JsonOption = False,
) -> None:
    """Lift an exclusion."""
    from memfs.integrations import controls

    field, value = _target(folder, conversation, vault)
    if value not in getattr(controls.load(), field):
        raise NotFoundError(f"{value} is not among the exclusions.", "`memfs capture` lists them.")
    _report(controls.change(lambda rules: _with(rules, field, set(getattr(rules, field)) - {value})), json)


def pause_rows() -> list[tuple[str, str]]:
    """For `memfs status`: a forgotten pause would otherwise look like a fault."""
    from memfs.integrations import controls

    try:
        paused = controls.load().paused_until(now())
    except MemfsError as error:
        return [("Capture", str(error))]
    return [("Capture", "paused; run `memfs capture resume`")] if paused else []


def _with(rules: "Controls", field: str, values: set[str]) -> "Controls":
    ordered = tuple(sorted(values))
    return replace(rules, folders=ordered) if field == "folders" else replace(rules, conversations=ordered)


def _target(folder: Path | None, conversation: str | None, vault: Path | None) -> tuple[str, str]:
    from memfs.config import find_vault
    from memfs.integrations import controls
    from memfs.integrations.hooks import sessions
    from memfs.records.events import GLOBAL_ID

    if folder and not conversation:
        return "folders", str(folder.expanduser().resolve())
    if folder or not conversation:
        raise MemfsError("Name either a folder or a conversation.", "Such as `.`, or `--conversation last`.")
    seen = [session.id for session in sessions.recent(find_vault(vault), sessions.KEPT)]
    known = {*seen, *controls.load().conversations}
    matching = seen[:1] if conversation == "last" else [id for id in known if id.startswith(conversation)]
    if conversation in known or (not matching and len(conversation) >= 2 * GLOBAL_ID):  # a whole id, not yet seen
        return "conversations", conversation
    if len(matching) != 1:
        cause = "begins several conversations' ids" if matching else "names no conversation that the hooks have seen"
        raise NotFoundError(f"`{conversation:.80}` {cause}.", "`memfs capture` lists the recent ones.")
    return "conversations", matching[0]


def _report(rules: "Controls", json: bool, **more: object) -> None:
    from memfs.integrations import controls

    end = rules.paused_until(now())
    until = None if end == controls.FOREVER else end
    if json:
        excluded = {"folders": rules.folders, "conversations": rules.conversations}
        say_json({"paused": bool(end), "until": until, "excluded": excluded, **more})
        return
    ending = f"{until[:10]} {until[11:16]} UTC" if until else "`memfs capture resume`"
    say(f"Capture is paused until {ending}." if end else "Capture is on.")
    for name in (*rules.folders, *(f"the conversation {id}" for id in rules.conversations)):
        say(f"Excluded: {name}")
