"""A client's past conversations, imported under the same controls as the live ones."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memfs import importers
from memfs.errors import MemfsError
from memfs.ingest import Ingested, store_all
from memfs.integrations import controls
from memfs.integrations.connect.clients import Client
from memfs.integrations.hooks import sessions
from memfs.records import Conversation, Skipped
from memfs.records.progress import Progress
from memfs.workspace import Workspace

FOLDER = re.compile(r'"cwd": ?("(?:[^"\\]|\\.){1,4096}")|<cwd>([^<\n]{1,4096})</cwd>')


def transcripts_of(client: Client) -> list[Path]:
    return sorted(path for folder in client.history for path in folder.rglob("*.jsonl") if path.is_file())


def import_history(workspace: Workspace, paths: list[Path], progress: Progress | None = None) -> Ingested:
    """Store them. Distilling is left to the caller."""
    return store_all(workspace.store, _admitted(workspace.path, paths), progress)


def _admitted(root: Path, paths: list[Path]) -> Iterator[Conversation | Skipped]:
    rules = controls.load()
    # The hooks have read these, and know what in them was left out or stored ahead of the transcript.
    hooked = {session.id for session in sessions.recent(root, sessions.KEPT) if session.offsets or session.off}
    for path in paths:
        try:
            folders = _folders(path) if rules.folders else set()
            for found in importers.read(path):
                if isinstance(found, Skipped):
                    yield found
                elif rules.exclusion(found.session, folders):
                    yield Skipped("excluded from capture", str(path))
                elif found.session.partition("-agent-")[0] not in hooked:
                    yield rules.outside_pauses(found)
        except (OSError, MemfsError) as error:
            yield Skipped(str(error), str(path), broken=True)


def _folders(path: Path) -> set[str]:
    """Every working folder that the transcript names."""
    folders = set()
    with path.open(encoding="utf-8", errors="replace") as lines:
        for quoted, tagged in {found for line in lines for found in FOLDER.findall(line)}:
            with suppress(ValueError):
                folders.add(json.loads(quoted or f'"{tagged}"'))
    return folders
