"""Fitting recall's four linear parts. Each is fitted on the output of those before it."""

import random
from dataclasses import replace

import numpy as np
from recall_sets import FOLDS

from memfs.memory import workspace_of
from memfs.recall import ranking, router
from memfs.recall.catalog import SETTINGS
from memfs.recall.keywords import Keywords
from memfs.recall.model import Model
from memfs.recall.packing import Packer
from memfs.recall.pipeline import RELEVANT, Pipeline
from memfs.recall.request import Request

MATCHING = ("words", "meaning", "dates", "provenance")
CONTEXT = ("neighbours", "conversation")
FOR_ANSWER = ("wording.time_for", "wording.number_for", "wording.name_for")
# For each setting, the sets that teach it and the features that it may use. In the chat set every labelled turn
# was cut from its conversation, so a feature of context would learn that, and none is fitted on it.
TAUGHT_BY = {
    "people": (("locomo",), (*MATCHING, *CONTEXT, "speaker", "wording")),
    "chat": (("chat",), (*MATCHING, "wording", "sort")),
    "work": (("coding",), (*MATCHING, *CONTEXT, "exchange", "speaker", "wording", "sort")),
    "written": (("chat", "locomo"), (*MATCHING, *FOR_ANSWER, "speaker.named", "speaker.mentioned")),
}
# The sets hold too few cases of these, so they are chosen, not fitted.
CHOSEN = {"words.exact": 2.5, "dates.side": 0.7, "neighbours.short_reply": 0, "exchange.asked_for_reply": 0}
CHOSEN |= {"sort.asked_for_assistant": 0, "speaker.mentioned": 0}
CHOSEN_IN = {
    "chat": {"neighbours.short_reply": 2.5, "exchange.asked_for_reply": 2.0, "sort.asked_for_assistant": 2.0},
    "work": {"words.all": 4.0},  # its questions are all paraphrases, but people also search for a line that they saw
    "written": {"speaker.mentioned": 2.0},
}
SHRINK = 30.0
SHRINK_OF = {"work": 60.0}  # it has the fewest questions
KEPT_RELEVANT = {False: 0.998, True: 0.9}  # in a small vault, evidence that needs its context cannot match
MARGIN = 0.7  # the least relevant of a few hundred questions is not the least there will be
SMALL_VAULT = float(np.log(10))
BLANK = Model({setting: {} for setting in SETTINGS}, {"bias": 0}, {"bias": 0}, {"bias": 9}, {"bias": -9})


class Case:
    """A question with what does not depend on any weight: its query's vectors, and its candidates' features."""

    def __init__(self, question, vectors):
        self.question, self._gathered = question, {}
        with workspace_of(question.corpus.memory).recaller.retrieval(Request(query=question.text)) as self.retrieval:
            if vectors and not self.retrieval.meaning:
                raise SystemExit("This needs the embedder. Unset MEMFS_EMBEDDER.")
        if not vectors:
            keywords = Keywords(self.retrieval.catalog, self.retrieval.query, None)
            self.retrieval = replace(self.retrieval, meaning=None, keywords=keywords)
        self.labels = np.zeros(0)
        if question.kind != "unrelated" and (gathered := self.gathered(depth="raw")):
            parts = self._inquiry(BLANK).search.parts(numbers := gathered.parts.tolist())
            docs = (parts[number].doc for number in numbers)
            self.labels = np.array([question.is_evidence(doc.id, doc.text) for doc in docs], np.float32)
            self.names, self.values = tuple(gathered.features), np.array([*gathered.features.values()], np.float32).T

    def gathered(self, depth="auto", budget=1000):
        if (depth, budget) not in self._gathered:
            self._gathered[depth, budget] = self._inquiry(BLANK, depth=depth, budget=budget).gather()
        return self._gathered[depth, budget]

    def ranked(self, model):
        pipeline, gathered = self._inquiry(model, depth="auto"), self.gathered()
        return pipeline, gathered and pipeline.rank(gathered)

    def recall(self, model, **request):
        """The same search as a recall makes, under other weights."""
        return self._inquiry(model, **request).conclude(self.gathered(**request))

    def _inquiry(self, model, **request):
        store = workspace_of(self.question.corpus.memory).store
        return Pipeline(store, Request(query=self.question.text, **request), self.retrieval, model)


def newton(start, loss_at, step_at):
    weights, loss = start, loss_at(start)
    for _ in range(25):
        step = step_at(weights)
        while (tried := loss_at(weights + step)) > loss and np.abs(step).max() > 1e-4:
            step /= 2
        weights, gain, loss = weights + step, loss - tried, tried
        if gain < 0.2:
            break
    return weights


def listwise(lists, prior, shrink=SHRINK):
    """Weights under which a softmax over each list of candidates favours its evidence, drawn toward `prior`."""
    sizes = np.array([len(labels) for _, labels in lists])
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(lists)), sizes)
    values, target = np.concatenate([v for v, _ in lists]), np.concatenate([y / y.sum() for _, y in lists])
    values -= (np.add.reduceat(values, starts) / sizes[:, None].astype(np.float32))[owner]
    scale = np.maximum(values.std(axis=0), 0.15)
    values, prior = values / scale, (prior * scale).astype(np.float32)

    def log_shares(weights):
        scores = values @ weights
        scores -= np.maximum.reduceat(scores, starts)[owner]
        return scores - np.log(np.add.reduceat(np.exp(scores), starts))[owner]

    def step(weights):
        weighted = values * (shares := np.exp(log_shares(weights)))[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ values - means.T @ means + shrink * np.eye(len(weights), dtype=np.float32)
        return np.linalg.solve(curvature, values.T @ (target - shares) - shrink * (weights - prior))

    return newton(prior, lambda w: shrink / 2 * (w - prior) @ (w - prior) - target @ log_shares(w), step) / scale


def logistic(examples):
    """Weights by name, from pairs of named values and a label between 0 and 1."""
    names = ["bias", *examples[0][0]]
    values = np.array([[1, *found.values()] for found, _ in examples])
    labels, shrink = np.array([label for _, label in examples]), 0.1

    def step(weights):
        chances = 1 / (1 + np.exp(-values @ weights))
        curvature = (values.T * chances * (1 - chances)) @ values + shrink * np.eye(len(names))
        return np.linalg.solve(curvature, values.T @ (labels - chances) - shrink * weights)

    def loss(weights):
        return (np.logaddexp(0, values @ weights) - labels * (values @ weights)).sum() + shrink / 2 * weights @ weights

    return {name: round(float(w), 2) for name, w in zip(names, newton(np.zeros(len(names)), loss, step), strict=True)}


def _never_against_a_match(lists, names, columns, prior, shrink):
    """A better match never lowers a score. Such a weight only offsets a similar feature's, so it is left out."""
    matching = np.array([name.startswith(("words", "meaning", "neighbours")) for name in names])
    while True:
        weights = np.zeros(len(names))
        weights[columns] = listwise([(values[:, columns], y) for values, y in lists], prior[columns], shrink)
        if not (against := matching & (weights < -0.1)).any():
            return weights
        columns = columns & ~against


def fit_ranker(cases, without=()):
    """First one set of weights for both kinds of chat, then each setting's own, drawn toward those."""
    cases = [case for case in cases if case.labels.any()]
    names = cases[0].names
    free = np.array([name not in CHOSEN and not name.startswith(without) for name in names])
    used = {s: free & [name.startswith(allowed) for name in names] for s, (_, allowed) in TAUGHT_BY.items()}
    taught = {s: [case for case in cases if case.question.corpus.name in sets] for s, (sets, _) in TAUGHT_BY.items()}
    pooled = [(case.values * used[s], case.labels) for s in ("people", "chat") for case in taught[s]]
    shared, ranker = listwise(pooled, np.zeros(len(names))), {}
    for setting, columns in used.items():
        lists = [(case.values, case.labels) for case in taught[setting]]
        if setting == "written":  # it has no turns of an assistant to tell from the person's
            own = [case.values[:, names.index("sort.assistant")] == 0 for case in taught[setting]]
            lists = [(v[rows], y[rows]) for (v, y), rows in zip(lists, own, strict=True) if y[rows].any()]
        weights = _never_against_a_match(lists, names, columns, shared, SHRINK_OF.get(setting, SHRINK))
        # No list mixes settings, so their scales are aligned afterwards: a list's total odds are alike in each.
        bias = -np.median([np.logaddexp.reduce(values @ weights) for values, _ in lists])
        found = {"bias": bias} | dict(zip(names, weights, strict=True))
        found |= {n: w for n, w in (CHOSEN | CHOSEN_IN.get(setting, {})).items() if not n.startswith(without)}
        ranker[setting] = {name: round(float(weight), 2) for name, weight in found.items() if abs(weight) >= 0.005}
    return ranker


def _with_candidates(case, model):
    pipeline, ranked = case.ranked(model)
    if ranked:
        ranking.take_candidates(ranked, pipeline.candidates, pipeline.width)
    return pipeline, ranking.fact_features(pipeline.retrieval, pipeline.candidates, pipeline.beliefs)


def fact_examples(case, model):
    question, found = case.question, _with_candidates(case, model)[1]
    held = [question.answer_in(candidate.doc.text) for candidate in found]
    if not question.evidence:  # any one of the facts that hold a phrase would do, so they share the credit
        yield from (
            (values, share / max(sum(held), 1)) for (_, values), share in zip(found.values(), held, strict=True)
        )
    elif question.wanted:
        for (source, values), share in zip(found.values(), held, strict=True):
            yield values, share * (source.doc.id in question.evidence)


def sufficiency_examples(case, model):
    """Facts suffice where they hold as much of the answer as the best raw text would."""
    pipeline, found = _with_candidates(case, model)
    ranking.share_with_facts(case.retrieval, found, model)
    candidates, cost = router.contenders(pipeline.shown()), Packer((), pipeline.request.count_tokens, 1).cost
    compact = router.worthwhile(filter(router.is_compact, candidates), cost, router.PRICE / pipeline.request.budget)
    raw = [candidate for candidate in candidates if not router.is_compact(candidate)][:15]
    held = [case.question.answer_in(" ".join(candidate.doc.text for candidate in some)) for some in (compact, raw)]
    if compact and held[1]:
        yield router.sufficiency_features(candidates, compact), float(held[0] >= held[1])


def strangers(questions, vectors):
    """Each corpus with questions from the sets least like it, as cases that must find nothing."""
    unlike = {
        "locomo": ("coding", "statements"),
        "chat": ("coding", "statements"),
        "coding": ("locomo", "chat", "statements"),
    }
    corpora = list(dict.fromkeys(question.corpus for question in questions))
    chooser = random.Random(1)
    for name, others in unlike.items():
        own = [corpus for corpus in corpora if corpus.name == name]
        for question in chooser.sample([q for q in questions if q.corpus.name in others], 120):
            yield Case(replace(question, corpus=chooser.choice(own), kind="unrelated"), vectors)


def relevance_examples(case, model):
    """The case as it is, and as it would be in a vault of a few texts, where chance matches are weaker."""
    if not (ranked := case.ranked(model)[1]):
        return
    known, values = case.question.kind != "unrelated", ranking.relevance_features(case.retrieval, ranked)
    yield values, float(known)
    small = {"size": SMALL_VAULT, "named": 0.0}
    if not known:
        yield values | small | {name: np.quantile(found, 0.6) for name, found in ranked.of.absolute.items()}, 0.0
    elif case.labels.any():
        evidence = {name: found[case.labels > 0].max() for name, found in case.gathered("raw").absolute.items()}
        yield values | small | evidence, 1.0


def fit_relevance(examples):
    """Missing what is known costs far more than noise does, so the known questions alone place the threshold."""
    weights, points = logistic(examples), []
    known = [values for values, label in examples if label and not values["named"]]
    for small, kept in KEPT_RELEVANT.items():
        some = [values for values in known if (values["size"] == SMALL_VAULT) == small]
        least = np.quantile(
            [sum(weights[n] * v for n, v in values.items() if n != "size") for values in some], 1 - kept
        )
        points.append((np.median([values["size"] for values in some]), np.log(RELEVANT / (1 - RELEVANT)) - least))
    slope, bias = np.polyfit(*zip(*points, strict=True), 1)
    return weights | {"bias": round(float(bias) + MARGIN, 2), "size": round(float(slope), 2)}


def fit_folds(cases, unrelated):
    """A model for each fold, fitted on the other folds, and last a model fitted on all."""
    cases = [case for case in cases if case.question.corpus.name != "statements"]
    folds = range(FOLDS + 1)
    models = [replace(BLANK, ranker=fit_ranker([c for c in cases if c.question.fold != fold])) for fold in folds]
    stages = (
        ("facts", fact_examples, [case for case in cases if case.question.evidence], logistic),
        ("work_facts", fact_examples, [case for case in cases if not case.question.evidence], logistic),
        ("sufficiency", sufficiency_examples, cases, logistic),
        ("relevance", relevance_examples, cases + unrelated, fit_relevance),
    )
    for part, examples_of, some, fit in stages:
        examples = [(c.question.fold, found) for c in some for found in examples_of(c, models[c.question.fold])]
        models = [replace(models[f], **{part: fit([found for fold, found in examples if fold != f])}) for f in folds]
    return models
