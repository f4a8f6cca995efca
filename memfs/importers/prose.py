"""Markdown and plain text: a chat log becomes turns, and anything else passages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from memfs.importers import chatlogs, former, messenger
from memfs.importers.dating import dated
from memfs.importers.drafts import Draft, gist, session_from
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.markdown import frontmatter
from memfs.markdown.blocks import blocks, fenced
from memfs.records import Message
from memfs.records.events import EventKind
from memfs.text.ids import fingerprint
from memfs.text.private import without_private
from memfs.text.redact import redact
from memfs.text.unicode import encodable

COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
HEADING = re.compile(r"#{1,6} ")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
NAMELESS = ("-", "stdin", "<stdin>", "standard input")
LONGEST_PASSAGE = 1500
DISTINCTIVE = 200  # characters from which the same words in two files are a copy, not a coincidence


def is_chat(text: str) -> bool:
    body = frontmatter.body_of(plain_text(text))
    return bool(chatlogs.turns_of(body)[1]) or messenger.recognises(body)


def read(text: str, stem: str) -> Draft:
    if not messenger.recognises(body := plain_text(text)):
        return _read(text, stem)
    draft = messenger.read(body)
    plain = _read(text, stem, day_first=True)
    # A log of a chat with an assistant may have a time on some of its labels only.
    return _read(text, stem) if any(message.role != "user" for message in plain.messages) else _recut([draft], plain)[0]


def recut(drafts: list[Draft], text: str, stem: str) -> list[Draft]:
    """Drafts of a text that 0.1 read as a document or a labelled log."""
    return _recut(drafts, _read(text, stem, day_first=True))


def _read(text: str, stem: str, day_first: bool | None = None) -> Draft:
    """As a labelled log or a document. `day_first` counts where no date shows the order."""
    text = plain_text(text)
    properties, body = _properties(text), frontmatter.body_of(text)
    given, named = properties.get("date") or properties.get("created") or "", DATE.search(stem)
    draft = Draft()
    # A template's placeholder has no digits, and is no date.
    date = draft.when(re.search(r"\d", given) and given, named and named[0])
    former_date = former.time_of(given) or former.time_of(named and named[0])
    opening = blocks(body.lstrip()[:LONGEST_PASSAGE])[:1]
    heading = next((block.text for block in opening if block.level == 1), None)
    preface, turns = chatlogs.turns_of(body)
    draft.title = given_title(properties.get("title") or (preface.strip() and heading))
    if turns:
        notes = [note for note in _notes(preface) if not (HEADING.match(note.text) and "\n" not in note.text)]
    else:
        notes = list(_notes(text))
        draft.session = "note-" + fingerprint(*(gist(redact(note.text)) for note in notes[: 2 if properties else 1]))
        draft.title = draft.title or (given_title(encodable(stem)) if stem not in NAMELESS else None)
    draft.messages = dated(notes, date)
    draft.former = Draft(draft.session, messages=[replace(note, time=former_date) for note in draft.messages])
    chatlogs.read(turns, draft, date, former_date, day_first)
    return draft


def _recut(drafts: list[Draft], plain: Draft) -> list[Draft]:
    before = plain.former or plain
    session = before.session or session_from(before.messages)
    holders = iter(former.holders([message for draft in drafts for message in draft.messages], before.messages))
    return [replace(d, former=Draft(session, messages=list(islice(holders, len(d.messages))))) for d in drafts]


def plain_text(text: str) -> str:
    """Without a terminal's colours, and with each accent joined to its letter, so that labels match."""
    return unicodedata.normalize("NFC", COLOUR.sub("", text))


def _properties(text: str) -> dict[str, str]:
    found = {name: frontmatter.value(text, name) for name in ("title", "date", "created")}
    return {
        name: re.split(r'["\]]', value.lstrip("\"'["))[0].strip(" '")
        for name, value in found.items()
        if value is not None
    }


def _notes(text: str) -> Iterator[Message]:
    seen: Counter[str] = Counter()
    for passage in _passages(without_private(text)):
        key = gist(passage)
        seen[key] += 1
        id = fingerprint("note", key, seen[key], length=16 if len(key) >= DISTINCTIVE else 12)
        for number, piece in enumerate(by_voice(Message(role="assistant", text=passage))):
            kind: EventKind = "note" if piece.kind == "message" else piece.kind
            yield Message(role="user", kind=kind, text=piece.text, source_id=None if number else id)


def _passages(text: str) -> Iterator[str]:
    """Paragraphs, each with the headings just above it. Text added at the end changes no earlier one.

    An event's id comes from its passage, so a file that was cut otherwise would be stored a second time.
    """
    held: list[str] = []
    size, has_body, injected = 0, False, False
    fences = fenced(text)
    for at, line in enumerate(text.split("\n")):
        code = at in fences
        heading = not code and bool(HEADING.match(line))
        ends = heading or (not code and not line.strip()) or size + len(line) > LONGEST_PASSAGE
        if has_body and ends and not injected:
            yield "\n".join(held).strip()
            held, size, has_body = [], 0, False
        held.append(line)
        size += len(line) + 1
        has_body = has_body or (bool(line.strip()) and not heading)
        injected = (injected or line.startswith("<memfs-")) and "</memfs-" not in line
    if rest := "\n".join(held).strip():
        yield rest
