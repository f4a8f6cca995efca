"""The labelled sets that recall is fitted and measured on, each stored in real vaults, and how a result is scored.

DATA is a folder with locomo.json, chat.json, history/, history.json and factconsolidation.json.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from memfs import Memory

FOLDS = 5
FILLER = set("a an and are as at be by for from had has have he her his in is it of on or she that the".split())  # noqa: SIM905
FILLER |= {"their", "they", "to", "was", "were", "with", "yes", "no"}


def words(text):
    return re.findall(r"\w+", text.lower())


@dataclass(frozen=True)
class Corpus:
    name: str  # locomo, chat, coding or statements
    memory: Memory


@dataclass(frozen=True, eq=False)
class Question:
    corpus: Corpus
    text: str
    kind: str
    fold: int
    evidence: dict  # each labelled turn's text, by its event id
    wanted: frozenset = frozenset()  # the answer's words that the evidence holds and the question does not
    phrases: tuple = ()  # where no turns are labelled, any one of these is the answer

    def is_evidence(self, id, text):
        return id in self.evidence if self.evidence else bool(self.answer_in(text))

    def answer_in(self, text):
        """The share of the answer that the text holds, or None where the answer has no words to look for."""
        if self.phrases:
            shown = f" {' '.join(words(text))} "
            return float(any(f" {' '.join(words(phrase))} " in shown for phrase in self.phrases))
        return len(self.wanted.intersection(words(text))) / len(self.wanted) if self.wanted else None

    def evidence_in(self, text):
        """The share of the labelled turns that are quoted: four fifths of a turn's runs of three words."""
        shown = " ".join(words(text))
        runs = (
            [" ".join(said[i : i + 3]) for i in range(max(1, len(said) - 2))]
            for said in map(words, self.evidence.values())
        )
        return fmean(fmean(run in shown for run in turn) >= 0.8 for turn in runs)


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--vaults", type=Path, help="keep the vaults here, and use them again if they are there")
    return parser


@contextmanager
def questions(options) -> Iterator[list[Question]]:
    with tempfile.TemporaryDirectory() as scratch:
        data, folder = options.data, options.vaults or Path(scratch)
        found = [*_chats(data, folder, "locomo"), *_chats(data, folder, "chat"), *_coding(data, folder)]
        found += _statements(data, folder)
        try:
            yield found
        finally:
            for corpus in {question.corpus for question in found}:
                corpus.memory.close()


def _load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def _stored(name, folder, fill):
    """A corpus, and what `fill` returned when it was stored."""
    memory, receipt = Memory.init(folder), folder.with_suffix(".json")
    if not receipt.exists():
        print(f"storing {folder.name}", file=sys.stderr)
        receipt.write_text(json.dumps(fill(memory)))
    memory.distill()
    return Corpus(name, memory), _load(receipt)


def _chats(data, folder, name):
    conversations = _load(data / f"{name}.json")
    for number, conversation in enumerate(conversations):
        sessions = conversation["sessions"]

        def fill(memory, sessions=sessions):
            return [list(memory.add(messages, session=f"chat-{n}")) for n, messages in enumerate(sessions)]

        corpus, ids = _stored(name, folder / f"{name}-{number}", fill)
        for at, item in enumerate(conversation["questions"]):
            evidence = {ids[s][m]: sessions[s][m]["content"] for s, m in item["evidence"]}
            wanted = set(words(item["answer"])) & set(words(" ".join(evidence.values())))
            wanted -= FILLER | set(words(item["question"]))
            fold = (number if len(conversations) > 1 else at) % FOLDS
            yield Question(corpus, item["question"], item["kind"], fold, evidence, frozenset(wanted))


def _coding(data, folder):
    corpus, _ = _stored("coding", folder / "coding", lambda memory: bool(memory.ingest(data / "history")))
    for at, item in enumerate(_load(data / "history.json")):
        yield Question(corpus, item["question"], item["kind"], at % FOLDS, {}, phrases=tuple(item["answers"]))


def _statements(data, folder):
    cases = _load(data / "factconsolidation.json")
    corpus, _ = _stored(
        "statements", folder / "statements", lambda memory: len(list(map(memory.remember, cases["facts"])))
    )
    for kind in ("single_hop", "multi_hop"):
        for at, (text, answers) in enumerate(cases[kind]):
            yield Question(corpus, text, kind.replace("_", " "), at % FOLDS, {}, phrases=tuple(answers))
