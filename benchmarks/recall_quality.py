"""Recall's quality, cross-validated, and what each of its parts adds. It measures retrieval, not answer accuracy.

python benchmarks/recall_quality.py DATA [--ablation]

Every question is answered under weights that were fitted without it: LoCoMo's without its whole conversation.
"""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from recall_fitting import Case, fit_folds, fit_ranker, strangers
from recall_sets import FOLDS, arguments, questions

CHARACTERS = 4000  # of a budget of 1,000 tokens
GROUPS = {
    "words": ("words",),
    "meaning": ("meaning",),
    "speaker": ("speaker",),
    "wording": ("wording",),
    "sort of text": ("sort",),
    "facts as keys to their sources": ("provenance",),
    "temporal links: neighbours, exchange, conversation": ("neighbours", "exchange", "conversation"),
    "dates in the query": ("dates",),
}
HEADLINES = ("locomo evidence", "chat evidence", "coding recalled", "statements single hop", "statements multi hop")


def figures_of(case, model, full):
    question = case.question

    def recall(**request):
        return case.recall(model, **request)

    if question.kind == "unrelated":
        return {"unrelated gets nothing": not recall().hits}
    if question.corpus.name == "statements":
        hits = recall().hits[: 1 if question.kind == "single hop" else 10]
        return {question.kind: question.answer_in(" ".join(hit.text for hit in hits))}
    if question.corpus.name == "coding":
        text = recall().text[:CHARACTERS]
        return {"recalled": question.answer_in(text), "auto size": len(text) / CHARACTERS}
    raw = recall(depth="raw").text[:CHARACTERS]
    found = {"evidence": question.evidence_in(raw)}
    if full:
        top = {hit.id for hit in recall(depth="raw", budget=8000).hits[:10]}
        found |= {
            f"evidence, {question.kind}": found["evidence"],
            "top 10": fmean(id in top for id in question.evidence),
        }
        texts = {"raw": raw, "auto": recall().text, "compact": recall(depth="compact").text}
        texts["raw at half the budget"] = recall(depth="raw", budget=500).text
        for name, text in texts.items():
            found |= {f"{name} answers": question.answer_in(text), f"{name} size": len(text)}
    return found


def measure(cases, models, full=False):
    scores = defaultdict(list)
    for case in cases:
        for name, value in figures_of(case, models[case.question.fold], full).items():
            if value is not None:
                scores[f"{case.question.corpus.name} {name}"].append(value)
    means = {name: fmean(values) for name, values in sorted(scores.items())}
    for corpus in ("locomo", "chat") if full else ():
        for figure in ("answers", "size"):  # as shares of what depth="raw" gives
            whole = means.pop(f"{corpus} raw {figure}")
            means |= {n: v / whole for n, v in means.items() if n.startswith(corpus) and n.endswith(figure)}
    return means


def ablate(cases, models):
    def row(name, some):
        figures = measure(cases, some)
        print(f"| {name} | " + " | ".join(f"{figures[headline]:.3f}" for headline in HEADLINES) + " |", flush=True)

    print("\n| Recall | " + " | ".join(HEADLINES) + " |\n" + "|---" * (len(HEADLINES) + 1) + "|")
    row("as shipped", models)
    row("without entity links", [replace(model, follows_entities=False) for model in models])
    variants = {f"without {name}": groups for name, groups in GROUPS.items()}
    for name, groups in variants.items():
        rankers = (fit_ranker([case for case in cases if case.question.fold != f], groups) for f in range(FOLDS))
        row(name, [replace(model, ranker=ranker) for model, ranker in zip(models, rankers, strict=False)])


def main():
    parser = arguments(__doc__)
    parser.add_argument("--ablation", action="store_true", help="also refit and measure without each part")
    parser.add_argument("--keywords", action="store_true", help="measure with no vectors")
    options = parser.parse_args()
    with questions(options) as asked:
        cases = [Case(question, not options.keywords) for question in asked]
        unrelated = list(strangers(asked, not options.keywords))
        models = fit_folds(cases, unrelated)
        for name, value in measure(cases + unrelated, models, full=True).items():
            print(f"{name:48}{value:.3f}", flush=True)
        if options.ablation:
            ablate(cases, models)


if __name__ == "__main__":
    main()
