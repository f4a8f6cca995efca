"""Fit and cross-validate the model that picks which remarks between people become facts.

    python benchmarks/fit_chat.py LOCOMO.json [--write]

The file holds a list of conversations, each with `sessions` (lists of messages with `name`, `content` and `time`) and
`questions` (`question`, `answer`, and `evidence` as [session, message] pairs). The model is a Poisson regression of the
answer words that a remark holds, per character. Each conversation is scored by a model fitted on the others.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from memfs.distill.chat import extract, worth
from memfs.distill.chat.extraction import settings
from memfs.distill.chat.remarks import remarks
from memfs.distill.chat.voice import own_sentences
from memfs.english.words import listed
from memfs.records import Event, Window
from memfs.records.facts import PAGE_WEIGHT
from memfs.text.times import parse_time

KEPT = 0.7  # the share of statements that the bias is set to keep
RIDGE = 3.0
FILLER = listed("""
    a an and are as at be by for from had has have he her his in is it of on or she that the their they to was were
    with yes no
""")


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def windows(conversation):
    for number, session in enumerate(conversation["sessions"]):
        events = tuple(
            Event(
                id=f"{number}:{at}",
                session=str(number),
                position=at,
                time=parse_time(message["time"]),
                role=message["role"],
                name=message.get("name"),
                text=message["content"],
            )
            for at, message in enumerate(session)
        )
        yield Window(events=events, fresh=frozenset(event.id for event in events))


def answers(conversation):
    """For each question, the answer's words that its evidence holds and it does not, and the evidence's ids."""
    for question in conversation["questions"]:
        evidence = words(" ".join(conversation["sessions"][s][m]["content"] for s, m in question["evidence"]))
        if wanted := (words(question["answer"]) & evidence) - FILLER - words(question["question"]):
            yield wanted, {f"{s}:{m}" for s, m in question["evidence"]}


def examples(conversation):
    asked = list(answers(conversation))
    for window in windows(conversation):
        for event, setting in settings(window):
            for remark in remarks(event, own_sentences(event.text), setting):
                if worth.is_statement(remark, setting):
                    held = sum(len(want & words(remark.text)) / len(want) for want, ids in asked if event.id in ids)
                    yield worth.features(remark, setting), len(remark.text), min(held, 1.5)


def fit(rows):
    names = list(rows[0][0])
    x = np.array([[1, *found.values()] for found, _, _ in rows])
    length, held = np.array([row[1:] for row in rows]).T
    ridge = np.diag([0] + [RIDGE] * len(names))
    weights = np.array([np.log(held.sum() / length.sum())] + [0.0] * len(names))
    for _ in range(30):
        expected = np.exp(x @ weights) * length
        weights += np.linalg.solve(x.T @ (x * expected[:, None]) + ridge, x.T @ (held - expected) - ridge @ weights)
    weights[0] -= np.quantile(x @ weights, 1 - KEPT)
    return dict(zip(["bias", *names], weights.round(3).tolist(), strict=True))


def measure(conversation, model, figures):
    with patch.object(worth, "weights", lambda: model):
        claims = [claim for window in windows(conversation) for claim in extract(window).claims]
    length = sum(len(message["content"]) for session in conversation["sessions"] for message in session)
    figures["size"].append(sum(len(claim.text) for claim in claims) / length)
    figures["quoted"] += [claim.text.startswith(f"{claim.speaker} said") for claim in claims]
    figures["on a page"] += [claim.weight >= PAGE_WEIGHT for claim in claims]
    for wanted, evidence in answers(conversation):
        kept = " ".join(claim.text for claim in claims if claim.spans[0].source in evidence and len(claim.text) <= 300)
        figures["answer words kept"].append(len(wanted & words(kept)) / len(wanted))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="store the model fitted on all conversations")
    arguments = parser.parse_args()
    conversations = json.loads(arguments.data.read_text(encoding="utf-8"))
    rows = [list(examples(conversation)) for conversation in conversations]
    figures = defaultdict(list)
    for held_out, conversation in enumerate(conversations):
        measure(conversation, fit([row for at, some in enumerate(rows) if at != held_out for row in some]), figures)
    for name, values in figures.items():
        print(f"{name:20}{fmean(values):.3f}")
    print("size by conversation", *(f"{size:.2f}" for size in figures["size"]))
    if arguments.write:
        model = fit([row for some in rows for row in some])
        Path(worth.__file__).with_name("weights.json").write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
