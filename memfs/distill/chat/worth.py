"""Whether a remark is kept as a fact. Facts are broad: they serve recall, and few of them reach a page."""

import re

from memfs.distill.chat import stance, topics
from memfs.distill.chat.remarks import Remark, Setting
from memfs.distill.chat.vocabulary import among, is_concrete, is_specific
from memfs.english import words as w
from memfs.english.case import recased
from memfs.english.lexicon import classes
from memfs.facts.outlines import PLAIN, Cue, Outline

LONGEST_FACT = 400
ENOUGH = 2  # concrete words; a name or a date counts twice, and the speaker once
QUALITIES = ("color", "length", "tone", "time of day")  # "the sky is blue" is a remark


def is_statement(remark: Remark, setting: Setting) -> bool:
    """Whether it tells anything at all. A greeting, a compliment or a piece of advice does not."""
    words = remark.words
    specific = sum(is_specific(word) and not _present(word, setting) for word in words)
    own = bool(w.FIRST & set(words))
    if len(remark.text) > LONGEST_FACT or among(words[0], "opener"):
        return False
    if not specific:
        prefers = setting.to_assistant and "prefer" in words
        return not remark.leans and len(words) > 2 and (prefers or topics.kind_of(remark) == "profile")
    if w.SECOND & set(words) and (setting.to_assistant or not own or specific < 2):
        return False
    if len(words) > 2 and not remark.subject and stance.is_order(words):
        return False
    if remark.subject and not remark.leans and len(words) > 1:
        return True
    if remark.leans:
        return bool(remark.names) or specific + own > 2
    return stance.is_sentence(words) and specific + own + bool(remark.names) > 1


def is_kept(remark: Remark, setting: Setting) -> bool:
    """To an assistant, it must be about the speaker's own life or work. Between people, it must be specific enough."""
    if topics.kind_of(remark) in ("profile", "preference") and not remark.leans:
        return True
    if setting.to_assistant:
        things = remark.names or any(is_concrete(word) or topics.subjects(word) for word in remark.main[1:])
        about_self = bool(things) if remark.subject else not remark.leans and bool(w.FIRST & set(remark.words))
        return about_self and not stance.is_order(remark.words)
    told = [word for word in remark.words if is_concrete(word) and not _present(word, setting)]
    dated = any(among(word, "time") or among(word, "number") for word in remark.words)
    return len(told) + 2 * len(remark.names) + 2 * dated + bool(remark.subject) >= ENOUGH


def gives_value(remark: Remark, outline: Outline | None) -> bool:
    """Whether it says, however tersely, that a definite thing has a definite value: "New email: jo@example.org"."""
    if not outline or not (outline.about or outline.loose or outline.cue) or w.SECOND & set(remark.words):
        return False
    news = outline.cue is Cue.CHANGE or remark.words[0] == "new" or any(map(str.isdigit, remark.said))
    if not (news or remark.subject or stance.is_sentence(remark.words)):
        return False  # "Good morning", "Thanks Ana"
    ordered = stance.is_order(remark.words) and not remark.subject and not stance.is_sentence(remark.words)
    ordered = ordered and remark.words[0] not in ("down", "up", "back")
    if ordered or remark.words[0] in ("please", "let's") or (remark.leans and not outline.cue):
        return False
    return outline.values[0].type not in (PLAIN, *QUALITIES) or (
        outline.cue is Cue.CHANGE and bool(outline.about or outline.loose)
    )


def may_give_value(remark: Remark) -> bool:
    """Whether it could be a plain statement of how things are, and not a mood, a wish or an order."""
    words = remark.words
    if (
        remark.quoted
        or remark.leans
        or len(words) < 3
        or stance.is_order(words)
        or w.MODALS & set(recased(remark.said).split())
    ):
        return False
    moody = any(among(word, "praise") or among(word, "feeling") or word in ("so", "very", "bit") for word in words[-3:])
    return not moody and not (
        remark.subject == "i" and re.match(r"i(?:'m| am) ", " ".join(remark.main)) and not remark.names
    )


def _present(word: str, setting: Setting) -> bool:
    return len(word) > 2 and not classes(word) and any(name.lower().startswith(word) for name in setting.names)
