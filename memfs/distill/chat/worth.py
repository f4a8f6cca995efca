"""Whether a remark is kept as a fact, and whether it is worth a reader's time."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from memfs.distill.chat import stance, topics
from memfs.distill.chat import words as w
from memfs.distill.chat.remarks import Remark, Setting


def features(remark: Remark, setting: Setting) -> dict[str, float]:
    """Counts of word classes and marks of grammar. None of them is a particular word."""
    words, kind = remark.words, topics.kind_of(remark)
    heard = {lemma for word in w.words_of(setting.before[:2000]) for lemma in w.lemmas(word)}
    specific = [word for word in words if w.is_specific(word) and not _present(word, setting)]
    counts = {
        "length": len(remark.text),
        "specific": len(specific),
        "concrete": sum(map(w.is_concrete, specific)),
        "new": sum(heard.isdisjoint(w.lemmas(word)) for word in specific),
        "topical": sum(bool(topics.subjects(word)) for word in words),
        "names": len(remark.names),
        "numbers": sum(word[0].isdigit() or w.among(word, "number") for word in words),
        "times": sum(w.among(word, "time") for word in words),
        "praise": sum(w.among(word, "praise") for word in words),
        "feeling": sum(w.among(word, "feeling") for word in words),
        "vague": sum(w.among(word, "vague") for word in words),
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
        "past": any(w.verb_forms(word) >= {"VBD"} and "VB" not in w.verb_forms(word) for word in words),
        "hedged": stance.is_hedged(remark.said),
        **{name: kind == name for name in ("event", "plan", "profile", "preference")},
    }
    return {name: math.log1p(count) for name, count in counts.items()} | {k: float(v) for k, v in marks.items()}


@cache
def weights() -> Mapping[str, Mapping[str, float]]:
    """As `benchmarks/fit_chat.py` fitted them."""
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8")))


def score(found: Mapping[str, float], model: Mapping[str, float]) -> float:
    """From zero on, the model says yes."""
    return model["bias"] + sum(value * model.get(name, 0.0) for name, value in found.items())


def _present(word: str, setting: Setting) -> bool:
    return len(word) > 2 and not w.classes(word) and any(name.lower().startswith(word) for name in setting.names)
