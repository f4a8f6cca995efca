"""Tell a format from its content, and hand each record to that format's reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any, TextIO

from memfs.errors import MemfsError
from memfs.importers import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini_cli,
    jsonstream,
    lists,
    prose,
    takeout,
    takeout_page,
)
from memfs.importers.drafts import Draft, LineReader, NoMemory
from memfs.importers.jsonstream import Damage, Numbered
from memfs.importers.memories import exports as memory_exports
from memfs.importers.memories import files as memory_files
from memfs.importers.messages import Item
from memfs.records import Conversation, Skipped

JSON_START = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"|\s*\[\s*\]\s*$')
ONE_LINE_LIST = re.compile(r'\s*(?:\[|\{\s*"conversations"\s*:\s*\[)')
TEXT_SUFFIXES = ("", ".md", ".markdown", ".mdown", ".txt", ".text")
LARGEST_TEXT = 32 << 20  # characters
PATIENCE = 200  # records of no known format, before a file is given up
UNKNOWN = "Unknown format."

STRINGS_START = re.compile(r'\s*\[\s*"')
# Formats in which one record is whole by itself: how to know one, and how to read it.
WHOLE: tuple[tuple[Callable[[Item], bool], Callable[[Item], Draft | list[Draft]]], ...] = (
    (chatgpt.recognises, chatgpt.read),
    (claude_ai.recognises, claude_ai.read),
    (claude_ai.is_project, claude_ai.read_project),
    (claude_ai.is_manifest, claude_ai.refuse_manifest),
    (memory_exports.is_claude, memory_exports.read_claude),
    (takeout.is_conversation, takeout.read_conversation),
)

Found = Iterator[Conversation | Skipped]


def read_text(text: TextIO, head: str, name: str, memories: bool) -> Found:
    """`head` is the start of `text`, not yet read from it."""
    if not head.strip():
        yield Skipped("empty file", name)
    elif takeout_page.recognises(head):
        yield from read_records(takeout_page.records(text), name)
    elif memories and STRINGS_START.match(head):
        values = jsonstream.documents(text)
        yield from read_records(((n, {"text": v} if isinstance(v, str) else v) for n, v in values), name, memories)
    elif _is_json_lines(head):
        yield from read_records(jsonstream.lines(text), name, memories)
    elif JSON_START.match(head):
        yield from read_records(jsonstream.documents(text), name, memories)
    else:
        yield from _read_prose(text, head, name, memories)


def _is_json_lines(head: str) -> bool:
    sample = list(islice((line.rstrip() for line in head.split("\n") if line.strip()), 20))
    if len(sample) == 1:
        return sample[0].lstrip().startswith("{") and bool(JSON_START.match(head)) and not ONE_LINE_LIST.match(head)
    if sample[0].strip() in ("[", "{") or sample[0].endswith((",", "[")):
        whole = sum(line.startswith('{"') and line.endswith("}") for line in sample)
        return whole > max(1, len(sample) / 2)  # only if that first line is a broken one
    return sum(bool(JSON_START.match(line)) for line in sample) >= len(sample) / 2 and "```" not in head[:200]


def _read_prose(text: TextIO, head: str, name: str, memories: bool) -> Found:
    path = PurePath(name)
    if path.suffix.lower() in (".json", ".jsonl") and isinstance(damage := jsonstream.parse_line(head), Damage):
        if not prose.is_chat(head):
            yield Skipped(f"{UNKNOWN} {damage.reason}", name, broken=True)
            return
    elif path.suffix.lower() not in TEXT_SUFFIXES and not prose.is_chat(head):
        yield Skipped(UNKNOWN, name, broken=True)
        return
    whole = text.read(LARGEST_TEXT + 1)
    if len(whole) > LARGEST_TEXT:
        yield Skipped(f"A text file is larger than {LARGEST_TEXT >> 20} MiB. Split it.", name, broken=True)
        return
    try:
        drafts = memory_files.read(whole, name, memories)
        yield from _finished(prose.recut(drafts, whole, path.stem) if drafts else [prose.read(whole, path.stem)], name)
    except MemfsError as error:
        yield Skipped(str(error), name, broken=True)


def read_records(records: Iterable[Numbered], name: str, memories: bool = False) -> Found:
    reader: LineReader | None = None
    known = False
    waiting: list[Numbered] = []  # what came before the first record that shows the format
    for line, record in records:
        if reader is None and (whole := _whole(record, f"{name}:{line}")) is not None:
            known = True
            yield from whole
            continue
        waiting.append((line, record))
        if reader := reader or reader_for(record, name, memories):
            for number, waited in waiting:
                yield from feed(reader, waited, f"{name}:{number}")
            waiting.clear()
            if isinstance(reader, claude_code.Reader) and (long := reader.too_long()):
                yield from long.handed_on(name)
        elif not known and len(waiting) > PATIENCE:
            break
    if reader:
        yield from _finished(reader.drafts(), name)
    elif known or any(isinstance(record, Damage) for _, record in waiting[:1]):
        for line, record in waiting if known else waiting[:1]:
            reason = record.reason if isinstance(record, Damage) else "Not a conversation."
            yield Skipped(reason, f"{name}:{line}", broken=True)
    else:
        yield Skipped(UNKNOWN, name, broken=True) if waiting else Skipped("empty file", name)


def reader_for(record: Any, name: str = "", memories: bool = False) -> LineReader | None:
    if not isinstance(record, dict):
        return None
    if gemini_cli.recognises(record):
        return gemini_cli.Reader(name)
    if gemini_cli.is_prompt_log(record):
        return gemini_cli.PromptLog(name)
    if codex.recognises(record):
        return codex.Reader()
    if lists.recognises(record) and "message" not in record:
        return lists.Reader()
    if claude_code.recognises(record):
        return claude_code.Reader()
    if takeout.recognises(record):
        return takeout.Reader()
    listed = memory_exports.recognises(record, memories)
    return memory_exports.Reader(memory_files.source_named(name)) if listed else None


def feed(reader: LineReader, record: Any, where: str) -> list[Skipped]:
    if not isinstance(record, dict):
        return [Skipped(record.reason if isinstance(record, Damage) else "Not a JSON object.", where, broken=True)]
    try:
        reader.feed(record)
    except (NoMemory, MemfsError) as error:
        return [_skipped(error, where)]
    return []


def _whole(record: Any, where: str) -> list[Conversation | Skipped] | None:
    """What a record holds if it is a whole conversation, and None if it is not."""
    envelope = record if isinstance(record, dict) else {}
    try:
        if read := next((read for recognises, read in WHOLE if recognises(envelope)), None):
            drafts = read(envelope)
            return list(_finished(drafts if isinstance(drafts, list) else [drafts], where))
        if messages := lists.messages_in(record):
            reader = lists.Reader(envelope)
            skips = [s for n, said in enumerate(messages, 1) for s in feed(reader, said, f"{where} (message {n})")]
            return [*skips, *_finished(reader.drafts(), where)]
    except (NoMemory, MemfsError) as error:
        return [_skipped(error, where)]
    return None


def _skipped(error: NoMemory | MemfsError, where: str) -> Skipped:
    return Skipped(error.message, where, broken=True) if isinstance(error, MemfsError) else Skipped(str(error), where)


def _finished(drafts: list[Draft], where: str) -> Found:
    for draft in drafts:
        yield from draft.found(where)
    if not any(draft.messages or draft.continues for draft in drafts):
        yield Skipped("conversation without messages", where)
