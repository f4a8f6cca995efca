"""Whether a remark is kept as a fact. Facts are broad: they serve recall, and few of them reach a page."""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from memfs.distill.chat import stance, topics
from memfs.distill.chat.remarks import Remark, Setting
from memfs.distill.chat.vocabulary import among, is_concrete, is_specific
from memfs.english import words as w
from memfs.english.lexicon import classes, lemmas, verb_forms
from memfs.facts.outlines import PLAIN, Cue, Outline

LONGEST_FACT = 400
QUALITIES = ("color", "length", "tone", "time of day")  # "the sky is blue" is a remark
HERE = re.compile(r"\bthis (?=(?:repo|repository|project|codebase|team|quarter|sprint|term)\b)", re.I)
REACTION = re.compile(
    r"\b(?:sounds?|looks|seems|must (?:be|have)|must've)\b"
    r"|^(?:that's|glad|what an?|such|sorry|good luck|check out|take a look)\b"
)


def features(remark: Remark, setting: Setting) -> dict[str, float]:
    """Counts of word classes and marks of grammar. None of them is a particular word."""
    words, kind = remark.words, topics.kind_of(remark)
    heard = {lemma for word in w.words_of(setting.before[:2000]) for lemma in lemmas(word)}
    specific = [word for word in words if is_specific(word) and not _present(word, setting)]
    counts = {
        "length": len(remark.text),
        "specific": len(specific),
        "concrete": sum(map(is_concrete, specific)),
        "new": sum(heard.isdisjoint(lemmas(word)) for word in specific),
        "topical": sum(bool(topics.subjects(word)) for word in words),
        "names": len(remark.names),
        "numbers": sum(word[0].isdigit() or among(word, "number") for word in words),
        "times": sum(among(word, "time") for word in words),
        "praise": sum(among(word, "praise") for word in words),
        "feeling": sum(among(word, "feeling") for word in words),
        "vague": sum(among(word, "vague") for word in words),
        "list": remark.said.count(",") + words.count("and"),
        "place": remark.place,
    }
    marks = {
        "self": remark.subject in ("i", "my", "me"),
        "group": remark.subject in ("we", "our"),
        "first person": bool(w.FIRST & set(words)),
        "second person": bool(w.SECOND & set(words)),
        "quoted": remark.quoted,
        "leans": remark.leans,
        "title": '"' in remark.said or "“" in remark.said,
        "dated": remark.valid_at is not None,
        "answers": "?" in setting.before,
        "first answer": "?" in setting.before and remark.place == 0,
        "indefinite": "a" in words or "an" in words,
        "past": any(verb_forms(word) >= {"past"} and "base" not in verb_forms(word) for word in words),
        "hedged": stance.is_hedged(remark.said),
        **{name: kind == name for name in ("event", "plan", "profile", "preference")},
    }
    return {name: math.log1p(count) for name, count in counts.items()} | {k: float(v) for k, v in marks.items()}


@cache
def weights() -> Mapping[str, float]:
    """As `benchmarks/fit_chat.py` fitted them."""
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8")))


def is_statement(remark: Remark, setting: Setting) -> bool:
    """Whether it tells anything at all. A greeting, a compliment or a piece of advice does not."""
    words = remark.words
    specific = sum(is_specific(word) and not _present(word, setting) for word in words)
    own = bool(w.FIRST & set(words))
    if len(remark.text) > LONGEST_FACT or among(words[0], "opener"):
        return False
    if not remark.subject and REACTION.search(" ".join(words)):
        return False
    if not specific:
        prefers = setting.to_assistant and "prefer" in words
        return not remark.leans and len(words) > 2 and (prefers or topics.kind_of(remark) == "profile")
    if w.SECOND & set(words) and (setting.to_assistant or not own or specific < 2):
        return False
    if len(words) > 2 and not remark.subject and stance.is_order(words):
        return False
    if answers(remark, setting) or (remark.subject and not remark.leans and len(words) > 1):
        return True
    if remark.leans:
        return bool(remark.names) or specific + own + 2 * (remark.about is not None) > 2
    return stance.is_sentence(words) and specific + own + bool(remark.names) > 1


def answers(remark: Remark, setting: Setting) -> bool:
    """Whether it makes sense only beside the question that came before."""
    needy = remark.leans or (not remark.subject and remark.quoted)
    return setting.question is not None and remark.place == 0 and needy


def is_kept(remark: Remark, setting: Setting) -> bool:
    """Between people, it must be likely to hold enough of what will be asked about later, for its length."""
    if setting.to_assistant:
        return _is_told(remark, setting)
    if topics.kind_of(remark) in ("profile", "preference") and not remark.leans:
        return True
    model = weights()
    return model["bias"] + sum(value * model[name] for name, value in features(remark, setting).items()) >= 0


def gives_value(remark: Remark, outline: Outline | None) -> bool:
    """Whether it says, however tersely, that a definite thing has a definite value: "New email: jo@example.org"."""
    if not outline or not (outline.about or outline.loose or outline.cue) or w.SECOND & set(remark.words):
        return False
    news = outline.cue is Cue.CHANGE or remark.words[0] == "new" or any(map(str.isdigit, remark.said))
    if not (news or remark.subject or stance.is_sentence(remark.words)):
        return False  # "Good morning", "Thanks Ana"
    ordered = stance.is_order(remark.words) and not remark.subject and not stance.is_sentence(remark.words)
    ordered = ordered and remark.words[0] not in ("down", "up", "back")
    if ordered or remark.words[0] in ("please", "let's") or (remark.leans and not outline.cue and not _is_here(remark)):
        return False
    return outline.values[0].type not in (PLAIN, *QUALITIES) or (
        outline.cue is Cue.CHANGE and bool(outline.about or outline.loose)
    )


def _is_here(remark: Remark) -> bool:
    """Whether it points only at the work or the time in hand: "this repo", "this quarter"."""
    return not stance.leans(w.words_of(HERE.sub("the ", remark.said)))


def may_give_value(remark: Remark) -> bool:
    """Whether it could be a plain statement of how things are, and not a mood, a wish or an order."""
    words = remark.words
    if remark.quoted or remark.leans or len(words) < 3 or stance.is_order(words) or w.MODALS & set(remark.said.split()):
        return False
    moody = any(among(word, "praise") or among(word, "feeling") or word in ("so", "very", "bit") for word in words[-3:])
    return not moody and not (
        remark.subject == "i" and re.match(r"i(?:'m| am) ", " ".join(remark.main)) and not remark.names
    )


def _is_told(remark: Remark, setting: Setting) -> bool:
    """For words to an assistant: whether they are about the speaker's own life or work, and not the task in hand."""
    if setting.question and answers(remark, setting):
        return bool(w.SECOND & set(w.words_of(setting.question.quote)))
    if stance.is_order(remark.words):
        return False
    if remark.subject:
        things = any(is_concrete(word) or topics.subjects(word) for word in remark.main[1:])
        return things or bool(remark.names) or topics.kind_of(remark) in ("profile", "preference")
    return remark.follows_self if remark.leans else bool(w.FIRST & set(remark.words))


def _present(word: str, setting: Setting) -> bool:
    return len(word) > 2 and not classes(word) and any(name.lower().startswith(word) for name in setting.names)
