"""A title for a conversation whose source gives none."""

import re
from collections.abc import Iterable
from itertools import islice

from memfs.english.sentences import sentence_texts
from memfs.records import Message
from memfs.text.private import without_private
from memfs.text.redact import redact
from memfs.text.unicode import encodable

LONGEST = 70
ENOUGH_WORDS = 4
PLACEHOLDERS = frozenset({"new chat", "new conversation", "untitled"})
NOISE = re.compile(r"```.*?(?:```|$)|</?[a-z_-]+>|\[(?:image|pasted text)[^\]]*\]|https?://|[`*\"]", re.S | re.I)
FOLDERS = re.compile(r"(?<!\S)\S*/(?=[^\s/]+\.[a-z]{1,4}\b)")
COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|ok|okay|so|now|and|also|yes|yeah|no|please|thanks|let'?s|(?:can|could|would) (?:you|we)"
    r"|i(?: would|'d) like(?: you)? to|i (?:want|need)(?: you)? to|help me)[,.!:]?\s+)+",
    re.I,
)
POINTS_ELSEWHERE = re.compile(r"(?:(?:take|have) a look(?: at)?|look at|go (?:on|ahead))(?: \w{1,6}){0,2}\W*", re.I)
PLAN_HEADING = re.compile(r"Implement the following plan:\s+#+ (?:Plan: )?(.+)")
LOOSE_END = re.compile(r"(?: (?:a|an|the|and|or|but|of|to|in|on|for|with|that|if|is|as|at|by|from|we|i))+$", re.I)


def given_title(value: object) -> str | None:
    """The source's title, unless it is the client's placeholder."""
    title = " ".join(encodable(value[:300]).split()) if isinstance(value, str) else ""
    return title if title and title.lower() not in PLACEHOLDERS else None


def title_from(messages: Iterable[Message]) -> str | None:
    """The first sentence of the person's that says something: "yes, go on" names nothing."""
    prompts = (m for m in messages if (m.role == "user" and m.kind in ("message", "note")) or m.kind == "summary")
    fallback = None
    for prompt in islice(prompts, 8):
        if prompt.kind == "summary":
            if plan := PLAN_HEADING.match(prompt.text):
                return shortened(plan[1].replace("`", ""))
            continue
        for sentence in _sentences(prompt.text):
            if _says_something(sentence):
                return shortened(sentence)
            fallback = fallback or shortened(sentence)
    return fallback


def _says_something(sentence: str) -> bool:
    unspaced = sum(character.isalpha() and character >= "\u0e00" for character in sentence)  # Thai, CJK
    return unspaced >= 6 or (len(sentence.split()) >= ENOUGH_WORDS and not POINTS_ELSEWHERE.fullmatch(sentence))


def shortened(sentence: str) -> str:
    title = " ".join(redact(sentence[:2000]).split())  # a key that is cut in half would no longer be recognised
    if len(title) > LONGEST:
        start = title[: LONGEST + 1]
        title = LOOSE_END.sub("", start.rpartition(" ")[0] or start[:LONGEST]).rstrip(",;:-( ") + "…"
    first = title.partition(" ")[0]
    return (title[0].upper() + title[1:] if first.isalpha() and first.islower() else title).rstrip(".:,")


def _sentences(text: str) -> Iterable[str]:
    words = FOLDERS.sub("", NOISE.sub("", redact(without_private(text)[:4000])[:2000]))
    lines = "\n".join(line.lstrip("#>- \t") for line in words.replace(": ", ":\n").splitlines())
    for sentence in sentence_texts(lines)[:12]:
        if courtesy := COURTESY.match(sentence):
            sentence = sentence[courtesy.end() :].rstrip("?")
        if any(character.isalpha() for character in sentence):
            yield sentence
