"""From messages as they were given to events as they are stored: limits, redaction, ids and steps."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import tzinfo

from memfs.errors import MemfsError, TooLargeError
from memfs.index.tables import Index
from memfs.records import Conversation, Event, Message
from memfs.records.events import GLOBAL_ID
from memfs.records.ledger import MASK
from memfs.text.ids import fingerprint, make_id
from memfs.text.redact import redact
from memfs.text.times import moment_of, offset_of
from memfs.text.tokens import clip
from memfs.text.unicode import encodable
from memfs.vault.refs import Refs, Stored

LONGEST_MESSAGE = 8 << 20  # characters; a tool's output has no limit
LONGEST_NAME = 200


def clean(text: str) -> str:
    """Text as it may be written: valid Unicode, without secrets."""
    return redact(encodable(text))


def require_text(**given: object) -> None:
    """Each of these arguments is text or None."""
    for name, value in given.items():
        if not isinstance(value, str | None):
            raise MemfsError(f"`{name}` must be text, not {type(value).__name__}.", "Give a string, or leave it out.")


def session_name(name: str) -> str:
    """A conversation's or task's name as it is stored."""
    if not isinstance(name, str) or not name.strip():
        raise MemfsError("A session or task needs a name.", "Give it as text.")
    if len(name) > LONGEST_NAME:
        raise TooLargeError(f"A session's or task's name has at most {LONGEST_NAME} characters.", "Shorten it.")
    return clean(name)


def purged_name(session: str) -> str:
    """What a session is called once a purge has taken the words in its name."""
    return f"purged-{fingerprint(session, length=8)}"


def stored_name(index: Index, session: str) -> str:
    """The name under which a session's events are. Its old name still leads there, and still makes its ids."""
    return purged_name(session) if index.events.next_position(purged_name(session)) else session


def cleaned(conversation: Conversation) -> Conversation:
    require_text(title=conversation.title, project=conversation.project)
    for number, message in enumerate(conversation.messages, 1):
        require_text(name=message.name, tool=message.tool, call_id=message.call_id)
        if len(message.text) > LONGEST_MESSAGE and message.kind != "tool_result":
            cause = f"Message {number} has {len(message.text):,} characters, and the limit is {LONGEST_MESSAGE:,}."
            raise TooLargeError(cause, "Split it, or store it as a tool's output.")
    return Conversation(
        session=session_name(conversation.session),
        messages=tuple(map(_cleaned, conversation.messages)),
        title=_label(conversation.title),
        project=_label(conversation.project),
    )


def _cleaned(message: Message) -> Message:
    name, project, branch, tool = map(_label, (message.name, message.project, message.branch, message.tool))
    return replace(message, text=clean(message.text), name=name, project=project, branch=branch, tool=tool)


def sourced_id(session: str, source: str) -> str:
    """The event id of a message that has an id of its own."""
    return make_id("e", "source", "" if len(source) >= GLOBAL_ID else session, source)


def copy_source(passage: str) -> str:
    """The source id under which a passage, or a stretch of code, is copied when it is cited."""
    return f"passage:{passage}"


def copy_id(passage: str) -> str:
    return sourced_id("", copy_source(passage))


def event_ids(index: Index, conversation: Conversation, resent: bool) -> list[str]:
    """Unless it is `resent`, a message without an id of its own is a new occurrence, however often it was said."""
    session, ids = conversation.session, []
    holders = index.events.many(sourced_id(session, m.source_id) for m in conversation.messages if m.source_id)
    occurrences: Counter[str] = Counter()
    for message in conversation.messages:
        if source := message.source_id:
            id = sourced_id(session, source)
            clashes = id in holders and _is_another(holders[id], session, message)
            ids.append(make_id("e", "source", session, source) if clashes else id)
            continue
        said = make_id("e", session, message.role, message.kind, message.call_id, message.time, message.text)
        while not resent and index.events.has(make_id("e", said, occurrences[said])):
            occurrences[said] += 1
        ids.append(make_id("e", said, occurrences[said]))
        occurrences[said] += 1
    return ids


def _is_another(stored: Event, session: str, message: Message) -> bool:
    """A resumed session repeats a message with its id. A client that counts `message-0000000001` anew does not."""
    comparable = message.kind == stored.kind == "message" and MASK not in stored.text
    return comparable and stored.session != session and stored.text != message.text


def new_events(
    index: Index, refs: Refs, conversation: Conversation, fresh: Mapping[str, Message], clock: str, zone: tzinfo | None
) -> list[Event]:
    """The events for messages that are not stored yet. Large outputs are in `refs/` on return."""
    session, events = conversation.session, []
    known = index.events.title(session)
    title = None if conversation.title == known or MASK in (known or "") else conversation.title
    live = clock[:24], _offset_in(zone, clock[:24])
    time, offset = next((_dated(message, zone) for message in conversation.messages if message.time), live)
    project = conversation.project or index.events.project(session)
    nodes: set[str] = set()
    for position, (id, message) in enumerate(fresh.items(), index.events.next_position(session)):
        time, offset = _dated(message, zone) if message.time else (time, offset)
        event = Event(
            id=id, session=session, position=position, time=time, role=message.role, text=message.text,
            kind=message.kind, name=message.name, project=message.project or project, title=title,
            tool=message.tool, call_id=message.call_id, failed=message.failed, amends=message.amends, clock=clock,
            utc_offset=offset or None, branch=message.branch,
        )  # fmt: skip
        if message.kind == "tool_result":
            node = make_id("n", session, message.call_id or id)
            if node in nodes or index.events.has(node):  # some clients number their calls anew each turn
                node = make_id("n", session, id)
            nodes.add(node)
            ref = message.result_ref
            output = Stored(ref, message.text, message.size) if ref else refs.put(message.text)
            event = replace(event, node_id=node, result_ref=output.ref, text=output.text, size=output.size)
        events.append(event)
        title = None
    return events


def _dated(message: Message, zone: tzinfo | None) -> tuple[str, int | None]:
    time = message.time or ""
    return time, _offset_in(zone, time) if zone and message.utc_offset is None else message.utc_offset


def _offset_in(zone: tzinfo | None, time: str) -> int | None:
    """Without a zone, in this machine's."""
    try:
        return offset_of(moment_of(time).astimezone(zone))
    except OverflowError:  # the calendar's first or last day
        return None


def _label(text: str | None) -> str | None:
    return clip(clean(text), LONGEST_NAME) or None if text else None
