"""Whether a remark is worth a reader's time. Pages are choosy: a doubt keeps a fact off them."""

import re

from memfs.distill.chat import topics
from memfs.distill.chat.remarks import Remark, Setting
from memfs.distill.chat.vocabulary import among, is_concrete
from memfs.english import words as w
from memfs.english.case import recased
from memfs.english.cues import HEDGE
from memfs.english.lexicon import is_finite

# Weights add up over conversations, and saying an unclear thing again should not bring it to a page.
UNCLEAR, EVENT, LASTING, VITAL = 0.1, 0.55, 0.75, 0.9
LONGEST_BULLET = 22  # words
LONGEST_LEAD = 5  # words before the subject, such as "last week"
RUNS_ON = re.compile(r"^\(|, so | but | [-–—]|[–—;?!…]|--|\w- |\.\.")
POINTING = w.THIRD_PLURAL | w.THIRD_SINGULAR | w.listed("it it's there us one ones something such same")


def weight(remark: Remark, setting: Setting) -> float:
    """What lasts reaches a page, and so does a dated or named event. Either must read well alone."""
    kind, words = topics.kind_of(remark), remark.words
    if not _is_clear(remark, kind, setting):
        return UNCLEAR
    things = [word for word in remark.main[2:] if is_concrete(word) and not among(word, "generic")]
    topical = any(topics.subjects(word) for word in things)
    numbered = any(word[0].isdigit() or among(word, "number") for word in words)
    if topics.is_lasting(remark, kind):
        if topics.is_identity(remark) or re.search(topics.CONDITION, topics.plain(remark)):
            return VITAL
        brief = setting.to_assistant and len(words) <= 8 and "the" not in words
        return LASTING if brief or topical or remark.names or numbered else UNCLEAR
    gushes = any(among(word, "praise") or among(word, "feeling") for word in words)
    marks = bool(remark.names) + topical + (remark.valid_at is not None or setting.to_assistant)
    return EVENT if kind == "event" and marks >= 2 and not gushes else UNCLEAR


def _is_clear(remark: Remark, kind: str, setting: Setting) -> bool:
    words, lead = remark.words, remark.words[: len(remark.words) - len(remark.main)]
    if remark.quoted or remark.leans or len(words) > LONGEST_BULLET or (not remark.subject and kind == "fact"):
        return False
    # Who "we" are is seldom clear between people, and hardly matters to an assistant.
    crowd = " and others" in remark.text and not (setting.to_assistant and remark.subject == "we")
    framed = len(lead) > LONGEST_LEAD or any(
        word in w.SUBORDINATORS - {"since", "as"} or is_finite(word) for word in lead
    )
    return not (
        crowd or framed or POINTING & set(words) or RUNS_ON.search(remark.said) or HEDGE.search(recased(remark.said))
    )
