"""What a person asks of memory itself: not to keep something, or to forget it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memfs.distill.chat.voice import LONGEST_MESSAGE
from memfs.english import words as w
from memfs.english.normal import normal_words
from memfs.english.sentences import sentences
from memfs.facts import mentions
from memfs.records import Fact

MOST_QUESTIONED = 5
# The assistant's memory, and not a computer's or the person's own.
MEMORY = (
    r"your (?:\w+ )?(?:memor(?:y|ies)|notes|records?|info\w*)|(?:from|to) memory|the memory (?:about|of|that)"
    r"|my profile|(?:off|from|on) the record|on file|any mention"
    r"|(?:what(?:ever)?|anything) you(?:['’]ve)? (?:know|keep|have|remember|saved|stored)"
    r"|what i (?:just )?(?:said|told|mentioned|shared)|i told you(?! to)|(?:other|future) (?:chats|conversations)"
)
THAT = r"(?:this|that|it|any(?:thing| of (?:this|that|it))|the following)(?: (?:one|bit|part|down))?"
# "Don't save this" ends there. "Don't save this to disk" is about something else.
ENDS = r"(?=\s*(?:$|[^\w\s]|(?:but|please|pls|anywhere|though|because|thanks|about|from|after\w*|for later|i)\b))"
KEEPING = (
    rf"remember\w*|memori[sz]\w+|want you to know|(?:record|note) of|(?:saved|stored|saving){ENDS}|storing"
    rf"|(?:sav|stor|record|log|keep|not|retain|writ)(?:e|ed|ing)? {THAT}{ENDS}|{MEMORY}"
)
NOT_KEPT = re.compile(
    rf"(?:\b(?:not|no|never|none|stop|avoid|refrain|dont)|n['’]t)\b(?! forget)(?: [\w'’]+){{0,5}}? (?:{KEEPING})"
    r"|\boff the record|\b(?:just|only) for this (?:chat|conversation)\b|\bfor this (?:chat|conversation) only\b",
    re.I,
)
REMOVING = r"(?:(?:delet|remov|eras|wip|clear|drop|scra[pt]|strik|purg)\w*|rid of|out of)\b"
FORGET = re.compile(
    r"(?:^|[,:;] |(?<! to )\b(?:please|pls|just|actually|then|also|now|u|you(?: can| should| to| mind)?) )"
    r"(?:forget(?:ting)?|un(?:learn|remember|sav)\w*)\b"
    rf"|^(?=.*\b(?:{MEMORY}))(?=.*\b{REMOVING})",
    re.I,
)
NO_WISH = re.compile(
    r"\b(?:i|we|they|he|she|it|do you|don['’]t you) (?:\w+ )?(?:\w+n['’]?t|not|never|cannot) "
    r"(?:\w+ )?(?:remember|sav|stor)"
    rf"|(?:\b(?:not|never|dont)|n['’]t) (?:ever )?{REMOVING}|\b(?:do|did|didn['’]?t) (?:you|u) (?:\w+ )?forget"
    r"|^\W*how (?:do|can|to)\b|\bfor (?:now|a (?:sec|second|moment|minute|bit))\b"
    r"|\bforget (?:about )?it\s*(?:[^\w\s]|$)",
    re.I,
)
POINTS = re.compile(rf"\b{THAT}{ENDS}", re.I)
WHOLE_TALK = re.compile(r"\b(?:anything|nothing|none)\b.{0,30}\b(?:this|our) (?:chat|conversation|session)\b", re.I)
ASKING = frozenset(
    normal_words("""
        forget forgetting unlearn unremember remember remembering stop delete remove erase wipe clear drop scrap scratch
        strike take purge rid get memory profile note record file know told said mention mentioned shared thing bit part
        fact detail info information saved stored storing keep save store want like need possible mind thank actually
        earlier
    """)
)


class Wish(NamedTuple):
    start: int
    end: int
    about: frozenset[str]  # the words for what is meant; none for "this" or "that"
    whole: bool  # it covers all of its message
    lasts: bool  # and the rest of the conversation


def wishes(text: str) -> Iterator[Wish]:
    for start, end in sentences(text[:LONGEST_MESSAGE]):
        sentence = text[start:end]
        if ((unkept := NOT_KEPT.search(sentence)) or FORGET.search(sentence)) and not NO_WISH.search(sentence):
            about = (
                frozenset(normal_words(" ".join(word for word in w.words_of(sentence) if word not in w.FUNCTION)))
                - ASKING
            )
            whole = bool(unkept or not about or POINTS.search(sentence))
            yield Wish(start, end, about, whole, bool(WHOLE_TALK.search(sentence)))


def meant_by(wish: Wish, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that have the most of its words, if that is half of them."""
    shared = [(len(wish.about & mentions.words_of(fact)), fact) for fact in facts]
    most = max((count for count, _ in shared), default=0)
    return [fact for count, fact in shared if count == most and 2 * most >= len(wish.about)][-MOST_QUESTIONED:]
