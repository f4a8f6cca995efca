"""What the proxy adds to a conversation: the persona at its start, and what bears on each prompt."""

import re
from collections.abc import Collection

from memfs.integrations.hooks.context import BUDGET, LAYERS, PREFACE, asked_words, bears_on, query_of
from memfs.memory import Memory
from memfs.recall import Hit, render
from memfs.server.access import Access
from memfs.server.proxy.history import History
from memfs.text.ids import short
from memfs.text.tags import tagged

PERSONA_ROOM = 8000  # characters
PERSONA_ID = re.compile(r"\[[fp]-([0-9a-z]+)\]$", re.M)


def persona(memory: Memory) -> str:
    text = memory.persona()
    if len(text) > PERSONA_ROOM:
        text = text[:PERSONA_ROOM].rpartition("\n")[0] or text[:PERSONA_ROOM]
    says_something = any(line.strip() and not line.startswith("#") for line in text.splitlines())
    return tagged("persona", text) if says_something else ""


def recalled(
    access: Access, history: History, persona: str, shown: Collection[str], session: str | None, project: str | None
) -> tuple[str, list[str]]:
    """What bears on the prompt and is not in view, and its ids. `session` is one that is wholly in view."""
    query = query_of(history.ask.words)
    if not (words := asked_words(query)):
        return "", []
    found = access.recall(
        query,
        BUDGET,
        layer=LAYERS,
        prefer_project=project,
        exclude=shown,
        exclude_sessions=[session] if session else [],
    )
    listed = set(PERSONA_ID.findall(persona))
    said = {piece.text.strip() for entry in history.entries for piece in entry.pieces if piece.kind == "message"}
    known = set(shown)

    def is_news(hit: Hit) -> bool:
        if not bears_on(hit, words):
            return False
        retold = bool(hit.sources) and known.issuperset(hit.sources) and not hit.note
        return not (retold or short(hit.id)[2:] in listed or hit.text.strip() in said)

    hits = list(filter(is_news, found.hits))
    ids = dict.fromkeys(id for hit in hits for id in (hit.id, *hit.sources))
    return tagged("recall", f"{PREFACE}\n{render(hits)}") if hits else "", list(ids)
