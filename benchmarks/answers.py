"""Answers, end to end: a model reads what memfs recalls, and a model judges its answer against the published one.

    python benchmarks/answers.py FILE [--questions 100] [--writer] [--budget 1000] [--keep DIR]

FILE is `locomo10.json` (snap-research/locomo) or a `longmemeval_*.json` (xiaowu0162/LongMemEval), as published. Each
conversation, or each question's haystack, gets a vault. The reader and the judge are the model that `memfs ask` uses on
this machine, or the commands given. With --writer, this machine's writer first writes each vault.

LoCoMo's adversarial category is left out, as it has no answers to compare with. The prompts are ours, so a score here
is comparable only with another from this script. With --keep, a run that was stopped goes on without paying twice.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import sqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memfs import Memory
from memfs.config import machine_settings
from memfs.errors import MemfsError
from memfs.providers.chat import TEXT, ReplyError, field, object_of
from memfs.providers.chats import SET_UP, chat_for, writer_for
from memfs.text.ids import fingerprint
from memfs.text.times import parse_time
from memfs.text.tokens import estimate_tokens

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
READ = (
    "Answer the question from these memories alone, in a few words. Work out dates from the dates shown. "
    'If they do not tell, say so. Reply with JSON: {"answer": "…"}'
)
JUDGE = (
    "Judge whether an answer says what the reference does. Other wording, more detail or another spelling of a date "
    "is fine; a missing or different fact is not. Where the reference describes a good answer, or says that there is "
    'none, judge by that. Reply with JSON: {"correct": true} or {"correct": false}'
)


class Question(NamedTuple):
    history: str
    text: str
    answer: str
    kind: str
    date: str = ""


def locomo(samples):
    for sample in samples:
        talk, sessions = sample["conversation"], []
        for name in sorted((key for key in talk if re.fullmatch(r"session_\d+", key)), key=lambda key: int(key[8:])):
            time = parse_time(talk[f"{name}_date_time"].replace(" on ", " "))
            sessions.append([_turn(turn, time) for turn in talk[name]])
        asked = [
            Question(sample["sample_id"], qa["question"], str(qa["answer"]), CATEGORIES[qa["category"]])
            for qa in sample["qa"]
            if qa["category"] in CATEGORIES
        ]
        yield sample["sample_id"], sessions, asked


def _turn(turn, time):
    photo = f" [shares a photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {"role": "user", "name": turn["speaker"], "content": turn["text"] + photo, "time": time}


def longmemeval(samples):
    for sample in samples:
        id, times = sample["question_id"], (parse_time(re.sub(r"\(\w+\) ", "", d)) for d in sample["haystack_dates"])
        sessions = [
            [{"role": turn["role"], "content": turn["content"], "time": time} for turn in session]
            for session, time in zip(sample["haystack_sessions"], times, strict=True)
        ]
        kind = "abstention" if id.endswith("_abs") else sample["question_type"]
        yield id, sessions, [Question(id, sample["question"], str(sample["answer"]), kind, sample["question_date"])]


def load(path):
    try:
        samples = json.loads(path.read_bytes())
        return list((locomo if "qa" in samples[0] else longmemeval)(samples))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise MemfsError(f"{path} is not LoCoMo or LongMemEval as published: {error!r}.") from error


def interval(right, total, z=1.96):
    """Wilson's, at 95%."""
    middle, spread = right + z * z / 2, z * sqrt(right * (total - right) / total + z * z / 4)
    return [round((middle + sign * spread) / (total + z * z), 3) for sign in (-1, 1)]


def ask(folder, command, instructions, text, schema):
    """The reply and its tokens. Each is kept in a file, so that it is paid for once."""
    settings = machine_settings()
    chat = writer_for(replace(settings, writer="command", writer_command=command)) if command else chat_for(settings)
    if not chat:
        raise MemfsError("No model is configured.", SET_UP)
    path = folder / f"{fingerprint(command, chat.model, instructions, text)}.json"
    if not path.exists():
        try:
            reply = chat.reply(instructions, text, schema)
        except ReplyError as error:
            print(error, file=sys.stderr)
            return None, chat.spent
        path.write_text(json.dumps([reply, chat.spent]))
    return json.loads(path.read_text())


def graded(folder, options, question, evidence):
    """Whether the answer is right, or None where a model gave no reply; and the tokens of reader and judge."""
    today = f"Today is {question.date}.\n" if question.date else ""
    asked = f"{evidence}\n\n{today}Question: {question.text}"
    reply, read = ask(folder, options.reader, READ, asked, object_of(answer=TEXT))
    if reply is None:
        return None, read, 0
    answer = field(reply, "answer") or str(reply.get("answer"))
    case = f"Question: {question.text}\nReference: {question.answer}\nAnswer: {answer}"
    verdict, judged = ask(folder, options.judge, JUDGE, case, object_of(correct={"type": "boolean"}))
    return None if verdict is None else verdict.get("correct") is True, read, judged


def recalled(folder, options, histories, questions):
    """The evidence for each question, and the writer's tokens."""
    evidence, tokens = {}, 0
    for name, sessions, _ in histories:
        if not (own := [question for question in questions if question.history == name]):
            continue
        with Memory.init(folder / f"{'written' if options.writer else 'plain'}-{fingerprint(name)}") as memory:
            for number, session in enumerate(sessions):
                memory.add([turn | {"id": str(at)} for at, turn in enumerate(session)], f"session {number + 1}")
            memory.distill()
            if options.writer and (problem := memory.write().problem):
                raise MemfsError(problem)
            tokens += memory.status().writer.tokens_month
            evidence |= {question: memory.recall(question.text, options.budget).text for question in own}
    return evidence, tokens


def measure(folder, options):
    histories = load(options.file)[: options.histories]
    questions = [question for _, _, asked in histories for question in asked]
    questions = random.Random(options.seed).sample(questions, min(options.questions, len(questions)))
    evidence, written = recalled(folder, options, histories, questions)
    with ThreadPoolExecutor(options.parallel) as pool:
        results = list(pool.map(lambda each: graded(folder, options, each, evidence[each]), questions))
    kinds = defaultdict(Counter)
    for question, (right, _, _) in zip(questions, results, strict=True):
        kinds[question.kind].update(right=bool(right), asked=1)
    right, total = sum(kind["right"] for kind in kinds.values()), len(questions)
    return {
        "questions": total,
        "accuracy": round(right / total, 3),
        "interval": interval(right, total),
        "without a reply, counted as wrong": sum(result[0] is None for result in results),
        "by kind": {name: f"{kind['right']} of {kind['asked']}" for name, kind in sorted(kinds.items())},
        "tokens": {
            "recalled, a question": round(sum(estimate_tokens(evidence[each]) for each in questions) / total),
            "reader": sum(result[1] for result in results),
            "judge": sum(result[2] for result in results),
            "writer": written,
        },
    }


def positive(text):
    if int(text) < 1:
        raise ValueError
    return int(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--questions", type=positive, default=100, help="how many to draw at random")
    parser.add_argument("--histories", type=positive, help="draw from only the first so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--budget", type=positive, default=1000, help="tokens recalled for a question")
    parser.add_argument("--writer", action="store_true")
    parser.add_argument("--reader", metavar="COMMAND")
    parser.add_argument("--judge", metavar="COMMAND")
    parser.add_argument("--parallel", type=positive, default=1, help="questions at a time")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the vaults and the replies")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (work := arguments.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        try:
            print(json.dumps(measure(work, arguments), indent=2))
        except MemfsError as problem:
            sys.exit(str(problem))
