"""Whole statements out of an agent's Markdown: a sentence with its label, its list or the reason after it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, takewhile

from memfs.distill.coding import wording
from memfs.distill.coding.prose import Block, Piece, blocks, masked
from memfs.distill.coding.wording import cue, length, opening
from memfs.english.lexicon import is_adverb, is_finite, verb_forms
from memfs.english.words import AUXILIARIES, words_of

LONGEST = 55  # words
FILLER = re.compile(
    r"^(?:(?:to summarize|in summary|so|but|and|also|however|actually|unfortunately|basically|essentially|importantly|"
    r"in short|yes|no|done|fixed|right|"
    r"exactly|absolutely|correct|perfect|great|ok|ah|i see|note that|you're (?:\w+ )?right|good \w+|found it)(?:[,!:]|"
    r" [-–—])? )(?![a-z]+ (?:is|are|was|were)\b)",
    re.I,
)
KEEPS_ITS_SENSE = re.compile(r"(?:no|fixed|right|correct|good \w+|exactly|done|great) (?![-–—])", re.I)
DOER = re.compile(r"^I(?:['’]ve| have)? (?:also |now |just )?(?=[a-z]+ed |made |set |kept |split |put )")
FOLLOWS_ON = opening(
    r"(?:this|that|it|which) (?:\w+ly |also |now )?(?:ensures|prevents|avoids|means|meant|caused|causes|allows|keeps|"
    r"makes|made|gives|lets|way|led|breaks|broke|preserves|matches|is because|happens|happened)"
)
ANNOUNCES = cue(r"following|follows|these|two|three|four|several|some|few|like|example|flow|what|how|changes|summary")
OPEN_ENDED = re.compile(
    r"\b(?:with|to|by|for|that|is|are|was|were|of|in|from|as|if|when|and|now|it|includes?|because|since|but|so|\w+s):$"
)
TAKES_OBJECT = re.compile(r"(?:\b(?:see|show|get|say|print|be|become|contain|use|output)|\b(?:will|'ll|now) \w+):$")
DID = re.compile(r"(?:[A-Z][a-z]+ed|Made|New) .{0,80}[`A-Z]")
NUMBERING = re.compile(r"^\d{1,2}[.)] ")
SOURCE_NOTE = re.compile(r" \(`[^`]{1,120}`[^()]{0,20}\)")
RUNS_ON = re.compile(r"\b(?:now|to|that|by|and|it|because|since|when|if|with|for|is|are|was|were):$")
MAY_STOP_EARLY = re.compile(r"\b(?:now|to|that|with|it):$")  # the first few items are true without the rest
# Labels that say what sort of sentence follows, rather than what it is about.
SIGNPOST = re.compile(
    r"(?:(?:the|known|critical|my|key|main|actual|real|core|important|current|code|changed|new) )*"
    r"(?:(?:root )?causes?|problems?|bugs?|issues?|fix(?:e[ds])?|solution|result|summary|note|insight|finding|answer|"
    r"why|reason|rationale|after|now|new|behaviou?r|impact|change[sd]?|goal|decision|conclusion|bottom line|limitation|"
    r"caveat|important|tl;dr|context|difference|point|what (?:changed|was wrong)|status|performance|[a-z]+ed)",
    re.I,
)
# Under these the agent weighs possibilities, tells a story or describes what it has just replaced.
UNSETTLED = cue(
    r"options?|alternatives?|approach(?:es)?|propos\w+|suggest\w+|recommend\w+|pros|cons|examples?|scenarios?|"
    r"before|old|previous\w*|would|could|if|next steps?|minor|nits?|strengths?|benefits|tests?|testing|coverage|"
    r"verif\w+|plan|questions?|concerns?|issues?|findings|review|good|without"
)


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    start: int
    end: int
    block: Block
    first: bool  # of its block

    @property
    def signposts(self) -> str:
        """The labels that it stands under, nearest first."""
        block = self.block
        if block.label and SIGNPOST.fullmatch(block.label):
            return block.label
        if block.parent and block.parent.kind != "heading":
            return block.parent.label or block.parent.text
        return block.heading

    @property
    def unsettled(self) -> bool:
        return bool(UNSETTLED.search(f"{self.signposts} {self.block.heading} {self.block.label}"))


@lru_cache(maxsize=16)
def statements_of(message: str) -> tuple[Statement, ...]:
    return tuple(statements(blocks(message), message))


def statements(found: list[Block], source: str) -> Iterator[Statement]:
    """Those that can be read alone, in order."""
    for block in found:
        if titled := _titled(block):
            yield titled
            continue
        for index, piece in enumerate(block.sentences):
            whole = _completed(piece, block, source) if piece.text.endswith(":") else piece
            if not whole:
                continue
            text = _with_subject(_unadorned(whole.text), block, index == 0)
            if not (text and wording.stands_alone(text) and 5 <= length(text) <= LONGEST) or _is_a_clause(text):
                continue
            text, end = wording.sentence(text), whole.end
            after = block.sentences[index + 1] if index + 1 < len(block.sentences) else None
            if after and _explains(after.text) and length(text) + length(after.text) <= LONGEST:
                text, end = f"{text} {wording.sentence(after.text)}", after.end
            yield Statement(text, block.start if index == 0 else whole.start, end, block, index == 0)


def _is_a_clause(text: str) -> bool:
    """`Since rows are sorted` is only the lead-in to what followed it."""
    return text.startswith(("Since ", "Because ", "When ", "If ")) and "," not in masked(text).replace(", and", "")


def _titled(block: Block) -> Statement | None:
    """A line such as "Added `retry()`", with the first of the items under it that say what it does."""
    title = block.label if block.kind == "heading" else "" if block.label or len(block.sentences) > 1 else block.text
    title = wording.sentence(NUMBERING.sub("", SOURCE_NOTE.sub("", title)).rstrip(":.")).rstrip(".") if title else ""
    if not (2 <= length(title) <= 12 and DID.match(title)) and not re.fullmatch(r"`[^`]+`(?: [a-z]+)?", title):
        return None
    if OPEN_ENDED.search(f"{title}:".replace("s:", ":")) or wording.SOURCE_FILE.fullmatch(title.strip("`")):
        return None
    items = list(takewhile(lambda item: item.kind == "item" and _says_what_it_does(item), block.children[:3]))
    while items:
        text = f"{title}: {'; '.join(map(_entry, items))}."
        if length(text) <= 40 and wording.stands_alone(text):
            return Statement(text, block.start, items[-1].end, block, first=True)
        items.pop()
    return None


def _says_what_it_does(item: Block) -> bool:
    return bool(item.text) and not item.label and not item.text.endswith(":") and _lacks_subject(item.text, item)


def _explains(text: str) -> bool:
    opener = FOLLOWS_ON.match(text)
    return bool(opener and wording.stands_alone("X" + text[opener.end() :]))


def _unadorned(text: str) -> str:
    while (filler := FILLER.match(text)) and not KEEPS_ITS_SENSE.match(text):
        text = text[filler.end() :]
    return wording.sentence(DOER.sub("", text)) if text else ""


def _with_subject(text: str, block: Block, first: bool) -> str:
    """List items lean on their label or their parent for a subject; give it back, or give up."""
    if not text:
        return ""
    label = NUMBERING.sub("", block.label) if first and not SIGNPOST.fullmatch(block.label) else ""
    if label and text.startswith("Now ") and _verb_follows(text) and _is_a_subject(label):
        return f"{label} {text[0].lower()}{text[1:]}"
    if _lacks_subject(text, block) or (label.startswith("`") and "third" in verb_forms(text.split()[0].lower())):
        owner = label or (_name_of(block.parent) if block.parent and first else "")
        named = re.fullmatch(r"`[^`]+`", owner)
        return f"{owner} {text[0].lower()}{text[1:]}" if named else ""
    if not wording.has_verb(text):
        return ""
    return f"{label}: {wording.lowered(text)}" if label and _says_what_about(label) else text


def _says_what_about(label: str) -> bool:
    """`Rate limits` does. A file's name does not, nor a verdict such as `Naming resolved`."""
    return not wording.SOURCE_FILE.fullmatch(label.strip("`")) and not re.fullmatch(r"\w+ [a-z]+ed", label)


def _lacks_subject(text: str, block: Block) -> bool:
    """`Now skips empty rows`, but not `Hooks run twice`."""
    words = list(dropwhile(is_adverb, words_of(masked(text[:80]))))
    if len(words) < 2 or words[0] in AUXILIARIES:
        return True
    if "third" not in verb_forms(words[0]):
        return False
    if block.kind == "item" and words[1] not in AUXILIARIES and words[1] != "now":
        return True
    verb = next(dropwhile(is_adverb, words[1:]), "")
    return not (
        verb in AUXILIARIES or words[1] == "now" or (is_finite(verb) and verb.endswith("ed") and len(words) > 6)
    )


def _verb_follows(text: str) -> bool:
    return bool(verb_forms(text.split()[1]) & {"base", "third"})


def _is_a_subject(label: str) -> bool:
    return length(label) <= 3 and not wording.tells_a_deed(label) and not label.lower().endswith("fix")


def _name_of(block: Block) -> str:
    return block.label or block.text.rstrip(":")


def _completed(lead: Piece, block: Block, source: str) -> Piece | None:
    """A sentence that ends in a colon, with the short list or line of code that it leads to."""
    grammar = masked(lead.text)
    if ANNOUNCES.search(" ".join(grammar.split()[-4:])) or grammar.startswith(("Example", "For example")):
        return None
    if not OPEN_ENDED.search(grammar) or (
        grammar.endswith("s:") and length(grammar) >= 10 and not RUNS_ON.search(grammar)
    ):
        closed = length(lead.text) >= 8 and not TAKES_OBJECT.search(grammar)
        return Piece(lead.text[:-1], lead.start, lead.end) if closed else None
    items = block.children
    if len(items) == 1 and items[0].kind == "code":
        code = source[items[0].body : items[0].end].strip()
        fits = 0 < len(code) <= 80 and "\n" not in code and "`" not in code
        return Piece(f"{lead.text[:-1]} `{code}`", lead.start, items[0].end) if fits else None
    items = items[:3] if MAY_STOP_EARLY.search(grammar) else items
    if not 1 <= len(items) <= 5 or any(item.kind != "item" or item.children or not item.text for item in items):
        return None
    plain = len(items) == 1 or (
        grammar.endswith(("now:", "to:", "that:", "it:")) and not any(" – " in _entry(item) for item in items)
    )
    opener = lead.text[:-1] if RUNS_ON.search(grammar) and plain else lead.text
    return Piece(f"{opener} {_joined(items, runs_on=opener != lead.text)}", lead.start, items[-1].end)


def _joined(items: list[Block], runs_on: bool) -> str:
    """A list of deeds reads as one sentence; other lists keep their items apart."""
    entries = list(map(_entry, items))
    if runs_on and len(entries) > 1 and all(_opens_with_a_verb(entry) for entry in entries):
        return f"{', '.join(entries[:-1])}, and {entries[-1]}"
    return "; ".join(entries)


def _opens_with_a_verb(entry: str) -> bool:
    return "third" in verb_forms(next(dropwhile(is_adverb, words_of(entry[:40])), ""))


def _entry(item: Block) -> str:
    """A label that is a phrase says it all; a shorter one needs its explanation."""
    if length(item.label) >= 3:
        return wording.lowered(item.label)
    text = wording.lowered(item.text.rstrip("."))
    return f"{item.label} – {text}" if item.label else text
