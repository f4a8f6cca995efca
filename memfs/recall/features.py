"""What the ranker weighs. A feature is named `group.name`, and has a value for each candidate."""

from collections.abc import Collection
from functools import cached_property
from itertools import combinations

import numpy as np

from memfs.english.counts import CUES
from memfs.index.arrays import lengths
from memfs.index.cards import Sort
from memfs.recall.keywords import HELD, brevity, share_held
from memfs.recall.retrieval import DAY, TOLD_WITHIN, Retrieval
from memfs.recall.vectors import VectorSearch, distinct

Features = dict[str, np.ndarray]
OWN, BEFORE, TWO_BEFORE, AFTER, TWO_AFTER = range(5)
REACH = 16  # parts between a prompt and the end of its reply
FADING = 0.9
SHORT_REPLY = 100


class Meanings:
    """How the vectors of some rows of parts stand to the query's. The values of a part without one mean nothing."""

    def __init__(self, search: VectorSearch, parts: np.ndarray, embedded: np.ndarray) -> None:
        measured = distinct(parts[embedded])
        self._search, self._embedded = search, embedded
        self._where = np.where(embedded, measured.searchsorted(parts), len(measured))
        self._vectors = search.of(measured)
        self._lengths, centre = lengths(self._vectors), search.centre
        # How a unit vector looks from the centre follows from its products with the centre and the topic.
        dots = np.zeros((3, len(measured) + 1), np.float32)
        for row, other in zip(dots, (search.topic, search.query.topic, centre), strict=True):
            np.divide(np.einsum("ij,j", self._vectors, other), self._lengths, out=row[:-1])
        self._near, self._distances = dots[2], np.sqrt(np.maximum(1 - 2 * dots[2] + centre @ centre, 1e-9))
        self.centred = ((dots[0] - centre @ search.topic) / self._distances)[self._where]
        self.plain, self.usual = dots[1][self._where[OWN]], dots[2][self._where[OWN]] / lengths(centre)

    def blended(self, shares: dict[int, float]) -> np.ndarray:
        """The cosine of a sum of rows, each seen from the centre. The sum's length follows from their products."""
        if not len(self._vectors):
            return np.asarray(self.centred[OWN])
        rows, centre = list(shares), self._search.centre
        where, weights = self._where[rows], np.array(list(shares.values()), np.float32)[:, None] * self._embedded[rows]
        vectors, sizes = self._vectors.take(where, axis=0, mode="clip"), self._lengths.take(where, mode="clip")
        near, scales = self._near[where], weights / self._distances[where]
        squared = (weights**2).sum(axis=0)
        for one, other in combinations(range(len(rows)), 2):
            alike = np.einsum("ij,ij->i", vectors[one], vectors[other]) / (sizes[one] * sizes[other])
            squared += 2 * scales[one] * scales[other] * (alike - near[one] - near[other] + centre @ centre)
        return np.asarray((weights * self.centred[rows]).sum(axis=0) / np.sqrt(np.maximum(squared, 1e-9)))


class Measures:
    """Some parts, and how well each matches the query. Arrays have a row for the parts, then for their neighbours."""

    def __init__(self, retrieval: Retrieval, parts: np.ndarray, alone: bool = False) -> None:
        catalog, keywords = retrieval.catalog, retrieval.keywords
        self.retrieval, self.parts = retrieval, parts
        near = [] if alone else [walk(catalog.before, parts, 2), walk(catalog.after, parts, 2)]
        self.around = np.concatenate([parts[None], *near])
        self.strength = keywords.strength[:, self.around].transpose(1, 2, 0) / np.float32(HELD)
        self.short = brevity(catalog["length"][self.around])
        self.held = (self.strength[OWN] == 1) @ keywords.weights
        self.related = self.strength @ keywords.weights
        self.embedded = catalog.embedded[self.around[:TWO_AFTER]]
        self.meanings = retrieval.meaning and Meanings(retrieval.meaning, self.around[:TWO_AFTER], self.embedded)
        self.cosine = self.filled(self.meanings.centred) if self.meanings else np.zeros(self.embedded.shape, np.float32)
        # By words and meaning alone, with nothing fitted.
        self.match = self.related[OWN] * self.short[OWN] + np.maximum(self.cosine[OWN], 0)

    def absolute(self) -> Features:
        """Matches that are not relative to the best one's."""
        found = {"held": self.held * np.minimum(self.short[OWN], 1), "related": self.related[OWN]}
        return found | ({"cosine": self.filled(self.meanings.plain)} if self.meanings else {})

    def filled(self, cosines: np.ndarray) -> np.ndarray:
        """A part without a vector is taken to be as close as its words suggest."""
        rows = slice(TWO_AFTER) if cosines.ndim == 2 else OWN
        guess = 0.05 + 0.5 * self.related[rows] * self.short[rows]
        return np.where(self.embedded[rows], cosines, guess)

    def column(self, name: str, row: int = OWN) -> np.ndarray:
        return np.asarray(self.retrieval.catalog[name][self.around[row]])

    @cached_property
    def _cues(self) -> np.ndarray:
        return np.asarray(np.log1p(self.retrieval.catalog["cues"].take(self.parts, axis=0).T, dtype=np.float32))

    def cue(self, name: str) -> np.ndarray:
        return np.asarray(self._cues[CUES.index(name)])

    def wants(self, what: str) -> float:
        return float(what in self.retrieval.query.wants)

    def said_by(self, speakers: Collection[int]) -> np.ndarray:
        said = np.zeros(len(self.parts), bool)
        for speaker in speakers:
            said |= self.column("speaker") == speaker
        return said


def features(of: Measures, weighed: Collection[str] | None = None) -> Features:
    """All of them, or those that are `weighed` and any that come at no further cost."""
    wanted = GROUPS if weighed is None else {name.partition(".")[0] for name in weighed}
    groups = {group: measure(of) for group, measure in GROUPS.items() if group in wanted}
    if of.meanings and (weighed is None or "neighbours.meaning_all_around" in weighed):
        groups["neighbours"]["meaning_all_around"] = of.filled(of.meanings.blended({OWN: 1, BEFORE: 0.5, AFTER: 0.3}))
    return {f"{group}.{name}": values for group, found in groups.items() for name, values in found.items()}


def walk(links: np.ndarray, parts: np.ndarray, steps: int) -> np.ndarray:
    """A row of parts for each step along the links."""
    rows = np.empty((steps, len(parts)), np.intp)
    for row in rows:
        row[:] = links[parts]
        parts = row
    return rows


def of_best(values: np.ndarray) -> np.ndarray:
    """As a share of the best candidate's own value."""
    shares: np.ndarray = values / max(float((values[OWN] if values.ndim == 2 else values).max()), 0.05)
    return shares


def _words(of: Measures) -> Features:
    keywords, meaning = of.retrieval.keywords, of.retrieval.meaning
    weights = keywords.rarity
    if meaning and meaning.query.words is not None:
        # In "what kind of dog", the word "kind" may be rare, but the query is not about it.
        weights = weights * np.maximum(meaning.query.words @ meaning.query.topic, 0.05)
    return {
        "bm25": of_best(of.strength[OWN] @ (weights / weights.sum()) * of.short[OWN]),
        "all": of.held**4,
        "pairs": share_held(keywords.pairs, of.parts),
        "exact": share_held(keywords.exact, of.parts),
        "rarest": ((of.strength[OWN] == 1) * keywords.rarity).max(axis=1) / keywords.rarity.max(),
    }


def _meaning(of: Measures) -> Features:
    if not of.meanings:
        return {}
    return {
        "cosine": of.cosine[OWN],
        "cosine_of_best": of_best(of.cosine[OWN]),
        "usual": np.where(of.embedded[OWN], of.meanings.usual, 0.4),
    }


def _neighbours(of: Measures) -> Features:
    weights, strength = of.retrieval.keywords.weights, of.strength
    words, follows = of_best(of.related * of.short), of.around[BEFORE] != of.parts
    asked = follows & (of.retrieval.catalog["cues"][of.around[BEFORE], CUES.index("questions")] > 0)
    earlier = np.maximum(strength[BEFORE], strength[TWO_BEFORE]) * follows[:, None]
    found = {
        "words_of_question": words[BEFORE] * asked,
        "words_two_before": words[TWO_BEFORE],
        "words_after": words[AFTER],
        "words_with_before": of_best(np.maximum(strength[OWN], strength[BEFORE]) @ weights),
        "words_all_around": of_best(strength.max(axis=0) @ weights),
        "words_brought_up": np.maximum(strength[OWN] - earlier, 0) @ weights,
        "short_reply": np.maximum(words[BEFORE] - words[OWN], 0) * (of.column("length") < SHORT_REPLY),
    }
    if of.meanings:
        cosine = of_best(of.cosine)
        found["meaning_of_question"] = cosine[BEFORE] * asked
        found["meaning_two_before"] = cosine[TWO_BEFORE]
    return found


def _exchange(of: Measures) -> Features:
    """How a reply stands to the prompt that it answers, and to matches further back than its neighbours."""
    catalog, columns = of.retrieval.catalog, np.arange(len(of.parts))
    match = np.zeros(len(catalog), np.float32)
    match[of.parts] = of_best(of.match) ** 2
    earlier, later = walk(catalog.before, of.parts, REACH), walk(catalog.after, of.parts, REACH)
    replies, prompts = of.column("sort") == Sort.ASSISTANT, catalog["sort"][earlier] == Sort.USER
    prompt = match[earlier[prompts.argmax(axis=0), columns]] * prompts.any(axis=0) * replies
    following = later[(catalog["doc"][later] != of.column("doc")).argmax(axis=0), columns]
    # An agent narrates as it works, and sums up in the last message before the person speaks again.
    final = replies & ((catalog["sort"][following] == Sort.USER) | (catalog["doc"][following] == of.column("doc")))
    return {
        "final_reply": final * 1.0,
        "final_reply_to_match": final * prompt,
        "asked_for_reply": prompt * of.wants("yours"),
        "match_earlier": (match[earlier] * FADING ** np.arange(REACH)[:, None] * (earlier != of.parts)).max(axis=0),
    }


def _conversation(of: Measures) -> Features:
    catalog = of.retrieval.catalog
    threads, peak = catalog.thread[of.parts], np.zeros(catalog.threads)
    np.maximum.at(peak, threads, of_best(of.related[OWN] * of.short[OWN]) + of_best(of.cosine[OWN]))
    return {
        "words": of_best(of.retrieval.keywords.by_thread(threads)),
        "best_turn": peak[threads],
        "opening": (of.around[TWO_BEFORE] == of.around[BEFORE]) * 1.0,
        "place": np.log1p(np.minimum(np.maximum(of.column("position"), 0), 30)) - 2,
    }


def _speaker(of: Measures) -> Features:
    speakers, names = of.retrieval.query.speakers, of.retrieval.query.names
    named = of.said_by(speakers)
    first = [speaker for speaker, name in zip(speakers, names, strict=True) if name == names[0]]
    return {
        "named": named * 1.0,
        "named_first": of.said_by(first) * 1.0,
        "mentioned": share_held(of.retrieval.keywords.names, of.parts),
        "named_says_i": named * of.cue("first_person"),
        "other_says_you": (bool(speakers) & ~named) * of.cue("second_person"),
    }


def _dates(of: Measures) -> Features:
    retrieval, query = of.retrieval, of.retrieval.query
    near = np.exp(-retrieval.lateness(of.column("time")) / TOLD_WITHIN)
    brief = any((period.end - period.start).total_seconds() <= 8 * DAY for period in query.periods)
    side = np.zeros(len(near))
    if retrieval.anchor is not None and query.anchor:
        side = np.sign(np.nan_to_num(of.column("time") - retrieval.anchor))
        side *= -1 if query.anchor[0] in ("before", "until") else 1
    return {"near": near, "near_day": near * brief, "side": side}


def _wording(of: Measures) -> Features:
    dated = of.cue("time_words") > 0
    return {
        "length": np.log(np.minimum(np.maximum(of.column("length"), 20), 600) / 200),
        **{name: of.cue(name) for name in ("first_person", "time_words", "names", "code", "questions")},
        "time_for_when": dated * of.wants("when"),
        "time_for_date": dated * float(bool(of.retrieval.query.periods)),
        "number_for_count": (of.cue("numbers") > 0) * of.wants("count"),
        "name_for_name": (of.cue("names") > 0) * of.wants("name"),
    }


def _sort(of: Measures) -> Features:
    sort = of.column("sort")
    assistant = sort == Sort.ASSISTANT
    return {
        "assistant": assistant * 1.0,
        "assistant_for_own": assistant * of.wants("own") * (1 - of.wants("yours")) * (1 - of.wants("shared")),
        "asked_for_assistant": assistant * of.wants("yours"),
        "summary": (sort == Sort.SUMMARY) * 1.0,
        "tool": ((sort == Sort.CALL) | (sort == Sort.OUTPUT)) * 1.0,
        "excerpt": ~of.column("whole") * 1.0,
    }


GROUPS = {
    "words": _words, "meaning": _meaning, "neighbours": _neighbours, "exchange": _exchange,
    "conversation": _conversation, "speaker": _speaker, "dates": _dates, "wording": _wording, "sort": _sort,
}  # fmt: skip
