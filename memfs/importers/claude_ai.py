"""Claude.ai's data export: its conversations and projects, and the manifest that stands for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, NoReturn

from memfs.errors import MemfsError
from memfs.importers.dating import dated, filled
from memfs.importers.drafts import Draft, NoMemory, mappings_at, text_at
from memfs.importers.messages import Item, identified, pieces_of
from memfs.importers.titles import given_title
from memfs.markdown.escape import printable
from memfs.records import Message
from memfs.text.ids import fingerprint
from memfs.text.times import Dated
from memfs.wire.content import text_of
from memfs.wire.messages import ROLES

INJECTED = "injected_prompt_block"
PARENT = "parent_message_uuid"
ROOT = "00000000-0000-4000-8000-000000000000"


class _Turn(NamedTuple):
    when: Dated
    role: str
    said: Item


def recognises(record: Item) -> bool:
    return isinstance(record.get("chat_messages"), list)


def is_project(record: Item) -> bool:
    return {"uuid", "name", "docs"} <= record.keys()


def is_manifest(record: Item) -> bool:
    return any("export_url" in file for file in mappings_at(record, "data_files"))


def refuse_manifest(record: Item) -> NoReturn:
    """Its links give anyone the export, so none is shown."""
    names = [name for file in mappings_at(record, "data_files") if (name := text_at(file, "filename"))]
    listed = f" ({printable(', '.join(names)):.200})" if names else ""
    cause = "This manifest of a Claude export holds only links, and memfs fetches nothing."
    raise MemfsError(f"{cause} Open each `export_url` in your browser, and ingest the zips{listed}.")


def read(record: Item) -> Draft:
    draft = Draft(text_at(record, "uuid"), given_title(record.get("name")))
    messages = mappings_at(record, "chat_messages")
    times = filled([draft.when(said.get("created_at")) for said in messages], draft.when(record.get("created_at")))
    turns = [_Turn(when, _role(said), said) for when, said in zip(times, messages, strict=True)]
    if all(when.time for when in times):
        turns.sort(key=lambda turn: (turn.when.time, turn.role != "user"))
    for turn in _branch(turns, text_at(record, "current_leaf_message_uuid")):
        draft.messages += dated(_pieces(turn, draft), turn.when)
    if not any(message.time for message in draft.messages):
        draft.messages = dated(draft.messages, draft.when(*(said.get("updated_at") for said in (*messages, record))))
    return draft


def read_project(record: Item) -> Draft:
    """Its documents are evidence, like attachments. Its description and instructions are the person's notes."""
    if record.get("is_starter_project"):
        raise NoMemory("Claude's own example project")
    session, name = text_at(record, "uuid"), given_title(record.get("name"))
    draft = Draft(session, name, name)
    created = draft.when(record.get("created_at"), record.get("updated_at"))
    about = "\n\n".join(filter(None, (name, text_at(record, "description"), text_at(record, "prompt_template"))))
    draft.messages += dated([Message(role="user", kind="note", text=about)] if about else [], created)
    for doc in mappings_at(record, "docs"):
        if text := text_at(doc, "content"):
            draft.messages += dated([_attachment(text, text_at(doc, "filename"))], draft.when(doc.get("created_at")))
    # A document can be replaced under its own uuid, so its words name it.
    draft.messages = [replace(message, source_id=fingerprint(message.text)) for message in draft.messages]
    return draft


def _role(said: Item) -> str:
    if (role := ROLES.get(str(said.get("sender")).strip().lower())) is None:
        raise MemfsError(f"Unknown sender {said.get('sender')!r:.60}.")
    return role


def _branch(turns: list[_Turn], leaf: str | None) -> list[_Turn]:
    """The messages that the person last saw: up from the given leaf, or else from the newest.

    Where a message's parent is not given, or not in the export, the message before it stands in.
    """
    if not any(text_at(turn.said, PARENT) for turn in turns):
        return turns
    places = {id: place for place, turn in enumerate(turns) if (id := text_at(turn.said, "uuid"))}
    parents = {text_at(turn.said, PARENT) for turn in turns}
    leaves = [place for id, place in places.items() if id not in parents]
    roots = {ROOT, text_at(turns[0].said, PARENT)} - places.keys()
    path: dict[int, _Turn] = {}
    place = places.get(leaf or "", max(leaves, default=len(turns) - 1))
    while place >= 0 and place not in path:
        path[place] = turn = turns[place]
        parent = text_at(turn.said, PARENT)
        place = -1 if PARENT in turn.said and parent in roots else places.get(parent or "", place - 1)
    return list(path.values())[::-1]


def _pieces(turn: _Turn, draft: Draft) -> list[Message]:
    """A reply holds its calls and their results, so its blocks are taken one at a time to keep their order."""
    blocks = [block for block in mappings_at(turn.said, "content") if block.get("type") not in ("token_budget", "flag")]
    flat: list[Item] = [{"type": "text", "text": text_at(turn.said, "text") or ""}]
    if not text_of(blocks).strip():
        blocks = flat
    pieces = [piece for block in blocks for piece in _block(block, turn, draft)]
    for attachment in mappings_at(turn.said, "attachments"):
        if text := text_at(attachment, "extracted_content"):
            pieces.append(_attachment(text, text_at(attachment, "file_name")))
    if all(block.get("type") == INJECTED for block in blocks):
        words = _block(flat[0], turn, draft)
        pieces += [piece for piece in words if all(piece.text not in str(block.get("prompt")) for block in blocks)]
    return [piece for piece in identified(pieces, text_at(turn.said, "uuid")) if piece.text or piece.kind != "injected"]


def _block(block: Item, turn: _Turn, draft: Draft) -> Iterator[Message]:
    pieces = pieces_of({"role": turn.role, "content": [block]}, draft.tools, turn.when)
    for number, piece in enumerate(piece for piece in pieces if piece.text.strip() or piece.kind != "message"):
        if block.get("type") == INJECTED:  # its further pieces stay, empty, until the later ones are numbered
            piece = replace(piece, kind="injected", text="" if number else text_at(block, "prompt") or piece.text)
        yield piece


def _attachment(text: str, name: str | None) -> Message:
    """An attached document is evidence, like a tool's output, and not the person's own words."""
    return Message(role="tool", kind="tool_result", text=text, tool="attachment", name=name)
