"""The conversation behind an MCP call. MCP does not name it, so it is told from what the hooks have seen."""

import time
from collections.abc import Callable
from pathlib import Path

from memfs.errors import MemfsError, NotFoundError
from memfs.importers.drafts import gist
from memfs.importers.projects import project_of
from memfs.integrations import controls
from memfs.integrations.hooks import capture, sessions, worker
from memfs.memory import Memory, workspace_of
from memfs.records import Message
from memfs.records.events import SCRIPT
from memfs.store.capture import clean
from memfs.text.times import now

NAMES = {"claude-code": "Claude Code", "codex": "Codex", "cursor": "Cursor", "claude-desktop": "Claude Desktop"}
WAITS = (0.0, 0.2, 0.5, 1.0)  # seconds before each look at a transcript that lags
MOST_CANDIDATES = 8
LONGEST_TURN = 1000  # events


class Agent:
    """Made anew for each call. Of the conversations in the server's folder, the one last heard from is the caller."""

    def __init__(self, memory: Memory, client: str | None, folder: Path) -> None:
        self.memory, self.folder, self.name = memory, folder, NAMES.get(client or "", "agent")
        self._workspace = workspace_of(memory)
        live = [each for each in sessions.recent(memory.path) if client in (None, each.client) and not each.ended]
        here = [each for each in live if any(Path(f).resolve() == folder.resolve() for f in each.folders[:1])]
        # An editor starts one server for all its windows, in a folder of its own choice.
        anywhere = client == "cursor" or (client and not project_of(folder))
        self.candidates = (here or (live if anywhere else []))[:MOST_CANDIDATES]
        self.session = self.candidates[0] if self.candidates else None
        self.placed = client != "claude-desktop"

    @property
    def project(self) -> str | None:
        return self.session.project if self.session else project_of(self.folder) if self.placed else None

    @property
    def attached(self) -> str | None:
        folder = self._workspace.projects.around(
            self.session.folders[0] if self.session and self.session.folders else self.folder
        )
        return folder.project if folder else None

    @property
    def task(self) -> str:
        return self.session.id if self.session else f"{self.project or self.name} {now()[:10]}"

    def storing(self, act: Callable[[], str], quote: str | None) -> str:
        """Do an act that stores something, if the person allows it, once the words that it quotes are captured."""
        if reason := self._refusal():
            raise MemfsError(f"Nothing was stored: {reason}.", "The user chose this, so do not try another way.")
        if not self.session and self._workspace.settings().embedder != "off":
            worker.wake(self.memory.path)  # no hook will, and the new fact needs a vector
        if not quote or not self.candidates:
            return act()
        for wait in WAITS:
            time.sleep(wait)
            self._catch_up()
            try:
                return act()
            except NotFoundError:
                if wait != WAITS[0] and self._store_prompt(quote):
                    break
        return act()

    def asking(self) -> list[str]:
        """The prompt that the agent is working on, if that is stored already. It would be its own best match."""
        events, session = self._workspace.store.index.events, self.session
        if not session or not session.asked:
            return []
        latest = events.of_session(session.id, events.next_position(session.id) - LONGEST_TURN)
        return [
            e.id
            for e in latest
            if e.role == "user" and capture.mark(Message(role="user", text=e.text)) == session.asked
        ]

    def _refusal(self) -> str | None:
        session = self.session
        if controls.switched_off() or (session and session.off):
            return "MEMFS_CAPTURE is off"
        return controls.load().refusal(
            session.id if session else "", session.folders if session else [str(self.folder)]
        )

    def _catch_up(self) -> None:
        ids = {session.id for session in self.candidates}
        self.candidates = [session for session in sessions.recent(self.memory.path) if session.id in ids]
        for session in self.candidates:
            capture.catch_up(self._workspace, session)

    def _store_prompt(self, quote: str) -> bool:
        """The prompt's hook saw it before any transcript did."""
        for session in self.candidates:
            if session.prompt and _plain(clean(quote)) in _plain(session.prompt):
                if controls.load().refusal(session.id, session.folders):
                    continue
                speaker = SCRIPT if session.scripted else None
                capture.store_early(self._workspace, session, [Message(role="user", text=session.prompt, name=speaker)])
                return True
        return False


def _plain(text: str) -> str:
    return gist(text).casefold().translate(str.maketrans("‘’“”", "''\"\""))
