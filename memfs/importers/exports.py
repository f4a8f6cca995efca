"""The conversations in ChatGPT's and Claude.ai's data exports. Both call the file `conversations.json`."""

from collections.abc import Iterator
from dataclasses import replace

from memfs.errors import MemfsError
from memfs.importers.drafts import Draft, NoMemory, mapping_at, mappings_at, text_at, time_of
from memfs.importers.messages import ROLES, Item, encodable, identified, pieces_of, text_of
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.records import Message

CHATGPT_UNSAID = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
CITATION_MARKS = {0xE200: "\0", 0xE201: "\0", 0xE203: None, 0xE204: None, 0xE206: None}


def chatgpt(record: Item) -> Draft:
    if record.get("is_do_not_remember"):
        raise NoMemory("ChatGPT conversation marked as not to be remembered")
    draft = Draft(text_at(record, "conversation_id", "id"), given_title(record.get("title")))
    time = time_of(record.get("create_time"))
    call = None
    for said in _branch(record):
        time = time_of(said.get("create_time")) or time
        if (message := _chatgpt_message(said, time)) is None:
            continue
        id = text_at(said, "id")
        if message.kind == "tool_call":
            message = replace(message, call_id=id)
            call = message
        elif message.kind == "tool_result" and call and call.tool == message.tool:
            message, call = replace(message, call_id=call.call_id), None
        draft.messages += identified(by_voice(message), id)
    return draft


def _branch(record: Item) -> list[Item]:
    """The messages that the person last saw: from the root to `current_node`, or else to the newest leaf."""
    nodes = {key: node for key, node in record["mapping"].items() if isinstance(node, dict)}
    key = text_at(record, "current_node")
    if key not in nodes:
        parents = {text_at(node, "parent") for node in nodes.values()}
        leaves = [key for key in reversed(nodes) if key not in parents]
        key = max(leaves, key=lambda k: time_of(mapping_at(nodes[k], "message").get("create_time")) or "", default=None)
    path = []
    while (node := nodes.pop(key, None)) is not None:  # popping ends a cycle
        path.append(mapping_at(node, "message"))
        key = text_at(node, "parent")
    return path[::-1]


def _chatgpt_message(said: Item, time: str | None) -> Message | None:
    author, content = mapping_at(said, "author"), mapping_at(said, "content")
    role = ROLES.get(str(author.get("role")).strip().lower())
    hidden = mapping_at(said, "metadata").get("is_visually_hidden_from_conversation")
    if role is None or hidden or content.get("content_type") in CHATGPT_UNSAID:
        return None
    parts = content.get("parts")
    text = "\n".join(filter(None, map(_part, parts))) if isinstance(parts, list) else ""
    text = encodable(text) or text_at(content, "text", "result", "content") or ""
    if role == "tool":
        failed = content.get("content_type") == "system_error"
        return Message(role=role, kind="tool_result", text=text, time=time, tool=text_at(author, "name"), failed=failed)
    if not text.strip():
        return None
    if role == "assistant" and (tool := text_at(said, "recipient")) not in (None, "all"):
        return Message(role=role, kind="tool_call", text=text, time=time, tool=tool)
    return Message(role=role, text=_without_citations(text), time=time)


def _part(part: object) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    return text_at(part, "text") or ("[image]" if "image" in str(part.get("content_type")) else "")


def _without_citations(text: str) -> str:
    """ChatGPT wraps its widgets in private-use characters, which only its own client can show."""
    if "\ue200" not in text or "\0" in text:
        return text
    parts = text.translate(CITATION_MARKS).split("\0")
    return "".join(part for part in parts if not part.startswith(("cite\ue202", "filecite\ue202", "navlist\ue202")))


def claude_ai(record: Item) -> Draft:
    draft = Draft(text_at(record, "uuid"), given_title(record.get("name")))
    time = time_of(record.get("created_at"))
    dated = []
    for said in mappings_at(record, "chat_messages"):
        time = time_of(said.get("created_at")) or time
        role = ROLES.get(str(said.get("sender")).strip().lower())
        if role is None:
            raise MemfsError(f"Unknown sender {said.get('sender')!r:.60}.")
        dated.append((time, role, said))
    if all(time for time, _, _ in dated):
        dated.sort(key=lambda entry: (entry[0], entry[1] != "user"))
    for time, role, said in dated:
        pieces = [*_claude_words(said, role, time, draft), *_attachments(said, time)]
        draft.messages += identified(pieces, text_at(said, "uuid"))
    return draft


def _claude_words(said: Item, role: str, time: str | None, draft: Draft) -> Iterator[Message]:
    """A reply holds its calls and their results, so its blocks are taken one at a time to keep their order."""
    blocks = [b for b in mappings_at(said, "content") if b.get("type") not in ("token_budget", "flag")]
    if not text_of(blocks).strip():
        blocks = [{"type": "text", "text": text_at(said, "text") or ""}]
    for block in blocks:
        for piece in pieces_of({"role": role, "content": [block]}, draft.tools, time):
            if piece.text.strip() or piece.kind != "message":
                yield piece


def _attachments(said: Item, time: str | None) -> Iterator[Message]:
    """An attached document is evidence, like a tool's output, and not the person's own words."""
    for attachment in mappings_at(said, "attachments"):
        if text := text_at(attachment, "extracted_content"):
            name = text_at(attachment, "file_name")
            yield Message(role="tool", kind="tool_result", text=text, time=time, tool="attachment", name=name)
