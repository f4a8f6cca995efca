"""What the ranker weighs. A feature is named `group.name`, and has a value for each candidate."""

import numpy as np

from memfs.index.cards import Sort
from memfs.recall.catalog import normalized
from memfs.recall.finding import DAY, TOLD_WITHIN, Finding
from memfs.recall.keywords import HELD, brevity, share_held
from memfs.text.cues import CUES

Features = dict[str, np.ndarray]
LEADERS = 5


class Candidates:
    """Some parts with their neighbours, and how well each of them matches the query."""

    def __init__(self, finding: Finding, parts: np.ndarray, alone: bool = False) -> None:
        catalog, keywords = finding.catalog, finding.keywords
        self.finding, self.parts, self.alone = finding, parts, alone
        before, after = (parts, parts) if alone else (catalog.before[parts], catalog.after[parts])
        further = (parts, parts) if alone else (catalog.before[before], catalog.after[after])
        # Rows: the part itself, then one and two before, then one and two after.
        self.around = np.stack([parts, before, further[0], after, further[1]])
        self.strength = keywords.strength[:, self.around].transpose(1, 2, 0) / np.float32(HELD)
        self.short = brevity(catalog["length"][self.around])
        self.words = (self.strength == 1) @ keywords.weights
        self.related = self.strength @ keywords.weights
        self.cosine = np.zeros(self.around.shape, np.float32)
        if meaning := finding.meaning:
            distinct, where = np.unique(self.around, return_inverse=True)
            where, vectors = where.reshape(self.around.shape), meaning.of(distinct)
            has = catalog.embedded[distinct]
            self.plain = vectors[where[0]]
            centred = normalized(vectors - meaning.centre) * has[:, None]
            self.vectors = centred[where]
            self.cosine = self.filled((centred @ meaning.topic)[where])

    @property
    def match(self) -> np.ndarray:
        """By words and meaning alone, with nothing fitted."""
        return np.asarray(self.related[0] * self.short[0] + np.maximum(self.cosine[0], 0))

    def filled(self, cosines: np.ndarray) -> np.ndarray:
        """A part without a vector is taken to be as close as its words suggest."""
        rows = slice(None) if cosines.ndim == 2 else 0
        guess = 0.05 + 0.5 * self.related[rows] * self.short[rows]
        return np.where(self.finding.catalog.embedded[self.around[rows]], cosines, guess)

    def column(self, name: str, row: int = 0) -> np.ndarray:
        return self.finding.catalog[name][self.around[row]]  # type: ignore[no-any-return]

    def cue(self, name: str, row: int = 0) -> np.ndarray:
        return np.log1p(self.column("cues", row)[:, CUES.index(name)].astype(np.float32))

    def wants(self, what: str) -> float:
        return float(what in self.finding.query.wants)

    def said_by_named(self) -> np.ndarray:
        return np.isin(self.column("speaker"), self.finding.query.speakers)


def features(of: Candidates) -> Features:
    groups = {
        "words": _words(of),
        "meaning": _meaning(of) if of.finding.meaning else {},
        "neighbours": _neighbours(of),
        "conversation": _conversation(of),
        "semantic": _semantic(of) if of.finding.meaning else {},
        "causal": _causal(of),
        "speaker": _speaker(of),
        "dates": _dates(of),
        "wording": _wording(of),
        "sort": _sort(of),
    }
    return {f"{group}.{name}": values for group, found in groups.items() for name, values in found.items()}


def of_best(values: np.ndarray) -> np.ndarray:
    """As a share of the best candidate's own value."""
    shares: np.ndarray = values / max(float((values[0] if values.ndim == 2 else values).max()), 0.05)
    return shares


def _words(of: Candidates) -> Features:
    keywords = of.finding.keywords
    found = {
        "held": of.words[0],
        "bm25": of_best(of.words[0] * of.short[0]),
        "pairs": share_held(keywords.pairs, of.parts),
        "exact": share_held(keywords.exact, of.parts),
        "rarest": ((of.strength[0] == 1) * keywords.rarity).max(axis=1, initial=0) / keywords.rarity.max(initial=1),
    }
    if (meaning := of.finding.meaning) and meaning.query.words is not None:
        central = keywords.rarity * np.maximum(meaning.query.words @ meaning.query.topic, 0.05)
        found["related"] = of_best(of.related[0] * of.short[0])
        found["central"] = of_best(of.strength[0] @ (central / central.sum()) * of.short[0])
    elif meaning:
        found["related"] = found["central"] = found["bm25"]
    return found


def _meaning(of: Candidates) -> Features:
    meaning = of.finding.meaning
    assert meaning
    embedded = of.finding.catalog.embedded[of.parts]
    found = {
        "topic": of.cosine[0],
        "topic_of_best": of_best(of.cosine[0]),
        "whole_query": of.filled(of.vectors[0] @ meaning.text),
        "with_neighbours": of.filled(
            normalized(of.vectors[0] + 0.6 * of.vectors[1] + 0.4 * of.vectors[3]) @ meaning.topic
        ),
        "commonplace": np.where(embedded, of.plain @ normalized(meaning.centre), 0.4),
    }
    if meaning.query.words is None:
        return found | {"each_word": 0.6 * of.cosine[0], "best_word": of.cosine[0]}
    each = of.vectors[0] @ meaning.query.words.T
    return found | {
        "each_word": np.where(embedded, each @ of.finding.keywords.weights, 0.6 * of.cosine[0]),
        "best_word": of.filled(each.max(axis=1)),
    }


def _neighbours(of: Candidates) -> Features:
    weights = of.finding.keywords.weights
    words = of_best(of.related * of.short)
    asked, asks = of.cue("questions", 1) > 0, of.cue("questions") > 0
    asked &= of.around[1] != of.parts
    found = {"answers_question": asked * 1.0}
    for name, values in (("words", words), ("meaning", of_best(of.cosine)))[: 2 if of.finding.meaning else 1]:
        found |= {
            f"{name}_before": values[1],
            f"{name}_two_before": values[2],
            f"{name}_after": values[3],
            f"{name}_two_after": values[4],
            f"{name}_of_question": values[1] * asked,
            f"{name}_when_asking": values[0] * asks,
        }
    return found | {
        "words_with_before": of_best(of.strength[:2].max(axis=0) @ weights),
        "words_all_around": of_best(of.strength.max(axis=0) @ weights),
        "words_brought_up": np.maximum(of.strength[0] - of.strength[1:3].max(axis=0), 0) @ weights * (not of.alone),
    }


def _conversation(of: Candidates) -> Features:
    catalog = of.finding.catalog
    threads = catalog.thread[of.parts]
    own = of_best(of.related[0] * of.short[0]) + of_best(of.cosine[0])
    peak = np.zeros(catalog.threads)
    np.maximum.at(peak, threads, own)
    people = of.column("named") & (not of.alone)
    return {
        "words": of_best(of.words[0] if of.alone else of.finding.keywords.by_thread()[threads]),
        "best_turn": own if of.alone else peak[threads],
        "is_best_turn": (own >= peak[threads]) * (not of.alone),
        # Between people, news comes first and farewells last.
        "opening": people * (of.around[2] == of.around[1]),
        "place": people * np.log1p(np.clip(of.column("position"), 0, 30)),
        "closing": people * (of.around[4] == of.around[3]),
    }


def _semantic(of: Candidates) -> Features:
    first = of_best(of.related[0] * of.short[0]) + of_best(of.cosine[0]) + 0.4 * of.said_by_named()
    leaders = np.argsort(-first)[:LEADERS]
    closeness = of.vectors[0] @ of.vectors[0][leaders].T
    closeness[leaders, np.arange(len(leaders))] = 0
    others = np.maximum(len(leaders) - np.isin(np.arange(len(of.parts)), leaders), 1)
    near = of.filled(closeness.sum(axis=1) / others)
    return {
        "near_leaders": near,
        "near_a_leader": of.filled(closeness.max(axis=1)),
        "several": near * of.wants("several"),
    }


def _causal(of: Candidates) -> Features:
    gives_reason = (of.cue("reasons") > 0) * of.wants("why")
    return {"reason": gives_reason, "reason_beside_match": gives_reason * of_best(of.related)[[1, 3]].max(axis=0)}


def _speaker(of: Candidates) -> Features:
    query = of.finding.query
    named = of.said_by_named()
    first = of.column("speaker") == (query.speakers[0] if query.speakers else -1)
    return {
        "named": named * 1.0,
        "named_first": first * 1.0,
        "mentioned": share_held(of.finding.keywords.names, of.parts),
        "named_says_i": named * of.cue("first_person"),
        "other_says_you": (bool(query.speakers) & ~named) * of.cue("second_person"),
    }


def _dates(of: Candidates) -> Features:
    late = of.finding.lateness(of.column("time"))
    brief = any((period.end - period.start).total_seconds() <= 8 * DAY for period in of.finding.query.periods)
    near = np.exp(-late / TOLD_WITHIN)
    found = {"within": (late == 0) * 1.0, "near": near, "near_day": near * brief, "side": np.zeros(len(late))}
    if of.finding.anchor is not None and of.finding.query.anchor:
        side = np.sign(np.nan_to_num(of.column("time") - of.finding.anchor))
        found["side"] = -side if of.finding.query.anchor[0] in ("before", "until") else side
    return found


def _wording(of: Candidates) -> Features:
    dated = of.cue("time_words") > 0
    return {
        "length": np.log(np.clip(of.column("length"), 20, 600) / 200),
        **{name: of.cue(name) for name in CUES if name != "reasons"},
        "time_for_when": dated * of.wants("when"),
        "time_for_date": dated * float(bool(of.finding.query.periods)),
        "number_for_count": (of.cue("numbers") > 0) * of.wants("count"),
        "name_for_name": (of.cue("names") > 0) * of.wants("name"),
    }


def _sort(of: Candidates) -> Features:
    sort = of.column("sort")
    assistant = np.isin(sort, (Sort.ASSISTANT, Sort.SUMMARY))
    about_user = of.wants("own") * (1 - of.wants("yours")) * (1 - of.wants("shared"))
    return {
        "assistant": assistant * 1.0,
        "assistant_for_own": assistant * about_user,
        "summary": (sort == Sort.SUMMARY) * 1.0,
        "tool": np.isin(sort, (Sort.CALL, Sort.OUTPUT)) * 1.0,
        "excerpt": ~of.column("whole") * 1.0,
    }
