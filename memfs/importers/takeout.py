"""Gemini in Google Takeout: "My Activity" as JSON or HTML, in any language, and Workspace's conversation files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memfs.errors import MemfsError
from memfs.importers.dating import dated
from memfs.importers.drafts import Draft, NoMemory, gist, mapping_at, mappings_at, text_at
from memfs.importers.messages import Item, identified
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.records import Message
from memfs.records.events import GLOBAL_ID, Role
from memfs.text.ids import fingerprint
from memfs.text.unicode import encodable

PRODUCT = re.compile(r"gemini|\bbard\b", re.I)
CHAT = re.compile(r"gemini\.google\.com/(?:[\w-]{1,40}/){0,3}?app/(?:c[/_])?([\w-]{1,64})")
FOLDER = re.compile(r"Takeout[/\\][^/\\]+[/\\][^/\\]*Gemini[^/\\]*[/\\][^/\\]+$")
# A title is a label in the account's language and then the prompt. Most labels end in a colon or a no-break space.
PROMPTED = re.compile(r"(?:Prompted|Asked|Said|Branched|Gav instruktionen|Hiciste la petición|Υποβλήθηκε το ερώτημα)\s")
LABEL = re.compile(r"(?:[^\s:：]{1,24} ){0,3}?[^\s:：]{1,24}(?:\s?[:：]\s*|\xa0)")
OTHER_ACTS = ("Created ", "Used ", "Gave ", "Selected ", "Cleared ")
NO_PROMPT = "Google activity that is no prompt to Gemini"


class _Activity(NamedTuple):
    title: str
    reply: str
    time: object
    chat: str | None


def recognises(record: Item) -> bool:
    return {"header", "title"} <= record.keys() and ("time" in record or "products" in record)


def is_attachment(name: str, head: str) -> bool:
    """Uploads lie beside the activity, under names of their own."""
    return bool(FOLDER.search(name)) and not re.search(r'"header"\s*:|"conversation_turns"|outer-cell', head)


class Reader:
    """The log runs from new to old through every conversation at once, so all of it is held."""

    def __init__(self) -> None:
        self._activities: list[_Activity] = []

    def feed(self, record: Item) -> None:
        title = (text_at(record, "title") or "").lstrip()
        if not PRODUCT.search(f"{record.get('header')} {record.get('products')}") or title.startswith(OTHER_ACTS):
            raise NoMemory(NO_PROMPT)
        reply = _markdown("".join(text_at(item, "html") or "" for item in mappings_at(record, "safeHtmlItem")))
        chat = CHAT.search(f"{record.get('titleUrl')} {record.get('details')}")
        self._activities.append(_Activity(title, reply, record.get("time"), chat[1] if chat else None))

    def drafts(self) -> list[Draft]:
        """Where no link names a prompt's conversation, the prompts of one day are one."""
        label = _usual_label(self._activities)
        drafts: defaultdict[str, Draft] = defaultdict(Draft)
        for title, reply, time, chat in reversed(self._activities):
            known = PROMPTED.match(title)
            prompt = title[known.end() :] if known else title.removeprefix(label)
            day = (Draft().when(time).time or "undated")[:10]
            draft = drafts[f"gemini-{chat or day}"]
            if prompt == title and not reply:
                draft.left_out.append(NO_PROMPT)
                continue
            when = draft.when(time)
            # HTML has no fractions of a second, and both forms must give one id.
            key = (when.time or "")[:19], gist(prompt)
            draft.messages += dated([*_said("user", prompt, key), *_said("assistant", reply, key)], when)
        for session, draft in drafts.items():
            draft.session = session
            draft.messages.sort(key=lambda message: message.time or "")
        return list(drafts.values())


def is_conversation(record: Item) -> bool:
    return isinstance(record.get("conversation_turns"), list)


def read_conversation(record: Item) -> Draft:
    """Of Gemini in Workspace."""
    draft = Draft(title=given_title(record.get("title")))
    created = record.get("creation_time")
    for entry in mappings_at(record, "conversation_turns"):
        asked, answered = mapping_at(entry, "user_turn"), mapping_at(entry, "system_turn")
        reply = "\n\n".join(filter(None, (text_at(part, "data") for part in mappings_at(answered, "text"))))
        turns: list[tuple[Role, Item, str]] = [
            ("user", asked, text_at(asked, "prompt") or ""),
            ("assistant", answered, reply),
        ]
        for role, turn, text in turns:
            if text and not turn.get("turn_deleted_time"):
                said = _said(role, text, (created, turn.get("turn_index"), gist(text)))
                draft.messages += dated(said, draft.when(turn.get("turn_last_modified"), created))
    return draft


def _usual_label(activities: list[_Activity]) -> str:
    """What at least half of the answered prompts begin with. A colon that only some have is the person's own."""
    titles = [title for title, reply, _, _ in activities if reply and not PROMPTED.match(title)]
    labels = Counter(found[0] for found in map(LABEL.match, titles) if found)
    return next((label for label, count in labels.most_common(1) if 2 * count >= len(titles)), "")


def _said(role: Role, text: str, key: Iterable[object]) -> Iterator[Message]:
    if text.strip():
        yield from identified(
            by_voice(Message(role=role, text=text.strip())), fingerprint(role, *key, length=GLOBAL_ID)
        )


def _markdown(html: str) -> str:
    from markdownify import markdownify

    try:
        text = markdownify(
            f"<div>{html}</div>",
            heading_style="ATX",
            bullets="-",
            strip=["img"],
            escape_asterisks=False,
            escape_underscores=False,
        )
    except RecursionError as error:
        raise MemfsError("A reply's HTML is nested too deeply.") from error
    return encodable(text).strip()
