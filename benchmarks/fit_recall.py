"""Fit recall's weights on all the labelled sets, and write memfs/recall/weights.json.

python benchmarks/fit_recall.py DATA
"""

import json

from recall_fitting import Case, fit_folds, strangers
from recall_sets import arguments, questions

from memfs.recall.model import WEIGHT_SETS, WEIGHTS_FILE


def main():
    sets = {}
    with questions(arguments(__doc__).parse_args()) as asked:
        for vectors, name in WEIGHT_SETS.items():
            cases = [Case(question, vectors) for question in asked if question.corpus.name != "statements"]
            model = fit_folds(cases, list(strangers(asked, vectors)))[-1]
            sets[name] = {
                part: getattr(model, part) for part in ("ranker", "facts", "work_facts", "relevance", "sufficiency")
            }
    WEIGHTS_FILE.write_text(json.dumps(sets, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
