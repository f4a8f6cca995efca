"""Claude Code's transcripts. Lines are kept in the order written: parents fork and dangle, and all of it was said."""

from collections import Counter, defaultdict
from dataclasses import replace

from memfs.errors import MemfsError
from memfs.importers.drafts import BOOKKEEPING, UNSAID, Draft, NoMemory, mapping_at, text_at
from memfs.importers.messages import Item, identified, pieces_of
from memfs.importers.projects import session_project
from memfs.importers.titles import given_title, shortened
from memfs.importers.voices import without_reminders
from memfs.records import Message
from memfs.records.events import SCRIPT

TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}  # best first
SCRIPTED = "sdk-cli"  # `claude -p`. The other entry points of the SDK serve editors, in which a person types.
OPENING_TYPES = ("file-history-snapshot", "queue-operation", "permission-mode")
MOST_HELD = 32 << 20  # characters of one session


def recognises(record: Item) -> bool:
    kind = str(record.get("type")).lower()
    spoken = kind in ("user", "assistant") and "message" in record
    return spoken or kind in OPENING_TYPES or ("type" in record and ("sessionId" in record or "leafUuid" in record))


class Reader:
    def __init__(self) -> None:
        self._drafts: dict[str | None, Draft] = {}
        self._folders: dict[str | None, dict[str, None]] = defaultdict(dict)
        self._titles: dict[tuple[str, str | None], str | None] = {}
        self._summaries: dict[str | None, str | None] = {}  # by the uuid of the last line that each covers
        self._session: str | None = None
        self._held: Counter[str | None] = Counter()
        self._full: Draft | None = None

    def feed(self, record: Item) -> None:
        kind = str(record.get("type")).strip().lower()
        self._session = text_at(record, "sessionId", "session_id") or self._session
        attachment = mapping_at(record, "attachment")
        if kind in ("user", "assistant"):
            said = record.get("message")
            if not isinstance(said, dict | str):
                raise MemfsError(f"A {kind} line has no message.")
            self._take(record, {"role": kind, "content": said.get("content") if isinstance(said, dict) else said})
        elif attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            self._take(record, {"role": "user", "content": attachment.get("prompt")})  # typed while the agent worked
        elif kind in TITLES:
            self._titles[kind, self._session] = given_title(record.get(TITLES[kind]))
        elif kind == "summary":
            self._summaries[text_at(record, "leafUuid")] = given_title(record.get("summary"))
        else:
            raise NoMemory(BOOKKEEPING)

    def drafts(self) -> list[Draft]:
        for session, draft in self._drafts.items():
            named = (self._titles.get((kind, session)) for kind in TITLES)
            # A file can open with summaries of other sessions, so one counts only if its last line is here.
            summed = (self._summaries.get(m.source_id) for m in draft.messages if m.source_id)
            draft.title = next(filter(None, named), None) or next(filter(None, summed), draft.title)
            draft.project = session_project(self._folders[session])
        return list(self._drafts.values())

    def too_long(self) -> Draft | None:
        """A session that should be stored as far as it has come, before more of it is read."""
        full, self._full = self._full, None
        if full:
            self.drafts()  # for its title and project
            del self._held[full.session]
        return full

    def _take(self, record: Item, said: Item) -> None:
        session = self._session_of(record)
        draft = self._drafts.setdefault(session, Draft(session))
        if cwd := text_at(record, "cwd"):
            self._folders[session][cwd] = None
        pieces: list[Message] = []
        for piece in pieces_of(said, draft.tools, draft.when(record.get("timestamp"))):
            if piece.kind == "tool_result":
                pieces += without_reminders(piece)
            elif piece.text.strip() or piece.kind == "tool_call":
                pieces.append(_attributed(piece, record))
        if not pieces:
            raise NoMemory(UNSAID)
        if record.get("isSidechain") and not draft.messages and pieces[0].role == "user":
            draft.title = shortened("Subagent: " + pieces[0].text.strip().partition("\n")[0])
        draft.messages += identified(pieces, text_at(record, "uuid"))
        self._held[session] += sum(len(piece.text) for piece in pieces)
        # After a reply in words, no call waits for its result.
        if (
            session
            and self._held[session] > MOST_HELD
            and (pieces[-1].role, pieces[-1].kind) == ("assistant", "message")
        ):
            self._full = draft

    def _session_of(self, record: Item) -> str | None:
        """A subagent's lines carry its parent's session id, but are a conversation of their own."""
        if not record.get("isSidechain") or not self._session:
            return self._session
        agent = f"agent-{text_at(record, 'agentId') or 'sidechain'}"
        return agent if agent == self._session else f"{self._session}-{agent}"


def _attributed(piece: Message, record: Item) -> Message:
    if piece.kind != "message":
        return piece
    if record.get("isCompactSummary"):
        return replace(piece, role="assistant", kind="summary")
    if piece.role == "user":
        origin = mapping_at(record, "origin").get("kind", "human")
        by_client = record.get("isMeta") or record.get("isSidechain") or origin in ("task-notification", "coordinator")
        piece = replace(piece, branch=text_at(record, "gitBranch") or None)
        piece = replace(piece, name=SCRIPT) if record.get("entrypoint") == SCRIPTED else piece
    else:
        by_client = record.get("isApiErrorMessage") or mapping_at(record, "message").get("model") == "<synthetic>"
    return replace(piece, kind="injected") if by_client else piece
