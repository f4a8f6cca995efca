"""Requests that a client makes for itself: a title, tags, a summary of the history, a probe.

A person's message that is mistaken for one is not lost. It is stored when the client resends it as history.
"""

import re
from collections.abc import Iterator
from typing import Any

from memfs.server.proxy.history import History
from memfs.wire.content import text_of
from memfs.wire.messages import Raw

OWN_JOB = re.compile(r"^<memfs-job>$", re.M)  # memfs's own call, by a client that is set to use this proxy
EDGE = 500  # characters at each end of a prompt; a conversation that it quotes lies between
SHORT_REPLY = 100  # tokens
MAKE = r"\b(?:generat|creat|writ|provid|suggest|giv|produc|mak|extract|propos|com|return|output|repl|respond)\w{0,4}\b"
LABEL = r"\b(?:title|tags|follow-up (?:questions|prompts)|search queries)\b"
TALK = (
    r"\b(?:(?:this|the|our|that|a|following|above|user's) (?:\w{1,12} )?(?:conversation|chat|dialog(?:ue)?|thread)"
    r"|(?:this|the) (?:coding |chat )?session|(?:chat|conversation) history|(?:first|user's|user) message)\b"
    r"(?! (?:app|window|widget|page|component|feature|bot|room|view|list|screen))"
)
GAP = r"[^.!?\n]{0,120}?"
CHORES = re.compile(
    "|".join(
        (
            rf"{MAKE}{GAP}{LABEL}{GAP}{TALK}",
            rf"{TALK}{GAP}{MAKE}{GAP}{LABEL}",
            rf"{MAKE}{GAP}\b(?:conversation|chat|thread|session) title\b(?! \w)",
            rf"\b(?:title|name) {TALK}",
            rf"\bsummari[sz]e {TALK}{GAP}\b(?:title|words|characters)\b",
            rf"{MAKE}{GAP}\bsummary of {TALK} so far",
            r"\byou are a title generator\b|\bindicates a new conversation topic\b",
            r"\byou are performing a context checkpoint compaction\b",
        )
    ),
    re.I,
)
ANY_LABEL = re.compile(rf"{MAKE}{GAP}{LABEL}", re.I)
# How the templates of Open WebUI and Claude Code begin.
TEMPLATES = ("### Task:\n", "[SUGGESTION MODE:", "<policy_spec>")
LABEL_FIELDS = frozenset({"title", "tags", "isnewtopic", "follow_ups"})


def is_side_request(body: Raw, history: History) -> bool:
    limits = (body.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens"))
    limit = next((limit for limit in limits if isinstance(limit, int)), None)
    if (limit is not None and limit <= 1) or _at(body, "prompt_cache_options", "prewarm"):
        return True
    if (fields := _answer_fields(body)) and fields <= LABEL_FIELDS:
        return True
    ask = history.ask  # it has no pieces where the importers know the client's own wording
    sent = text_of(history.messages[ask.index].get("content"))
    if OWN_JOB.search(sent):
        return True
    prompt = (ask.words if ask.pieces else sent).strip()
    if prompt.startswith(TEMPLATES) and (not prompt.startswith("###") or "<chat_history>" in prompt):
        return True
    patterns = (CHORES, ANY_LABEL) if limit is not None and limit <= SHORT_REPLY else (CHORES,)
    if any(pattern.search(text) for pattern in patterns for text in (prompt[:EDGE], prompt[-EDGE:])):
        return True
    # A mistake here would cost an application all its turns. A chore is given no tools, and an assistant that is
    # told to offer follow-up questions is doing no chore.
    instructions = () if body.get("tools") else (text[:EDGE] for text in _instructions(body, history))
    found = (match[0].lower() for text in instructions for pattern in patterns if (match := pattern.search(text)))
    return any("title" in words or "topic" in words for words in found)


def _instructions(body: Raw, history: History) -> Iterator[str]:
    given = [message.get("content") for message in history.messages if message.get("role") in ("system", "developer")]
    for content in (body.get("system"), body.get("instructions"), *given):
        yield from map(text_of, content if isinstance(content, list) else [content])


def _answer_fields(body: Raw) -> set[str]:
    """The fields of the JSON that the reply must be."""
    holders = (("response_format", "json_schema"), ("text", "format"), ("output_config", "format"), ("output_format",))
    found = (_at(body, *holder, "schema", "properties") for holder in holders)
    return {name.lower() for fields in found if isinstance(fields, dict) for name in fields}


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
