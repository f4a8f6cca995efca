"""A large vault for timing: LoCoMo's conversations, hidden among made-up ones.

Each made-up message splices halves of real sentences from the other sets, so that words have natural frequencies and
no two messages are alike. Embedding them all would take a quarter of an hour for each 100,000, so a made-up text's
vector is the sum of its sentences' real vectors. LoCoMo's turns and all queries are really embedded.
"""

import json
import random
import re
import resource
import sys
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np

from memfs.config import MachineSettings
from memfs.index.arrays import normalized
from memfs.memory import workspace_of
from memfs.providers.embedders import embedder_for

SENTENCES = 8000
TURNS = 20
NAMES = ("Ines", "Tomas", "Yuki", "Farid", "Greta", "Odile", "Pavel", "Rania", "Sven", "Wanda", "Kofi", "Lucia")


class Filler:
    """Makes up conversations, and stands in for the embedder while they are stored."""

    local = True

    def __init__(self, data):
        self.real = embedder_for(MachineSettings())
        self.name, self.random, self.sessions = self.real.name, random.Random(1), count()
        chat = json.loads((data / "chat.json").read_text(encoding="utf-8"))[0]["sessions"]
        text = "\n".join(message["content"] for session in chat for message in session)
        found = sorted({sentence for sentence in re.split(r"(?<=[.!?])\s+|\n", text) if 40 < len(sentence) < 200})
        chosen = self.random.sample(found, min(SENTENCES, len(found)))
        self.sentences, self.vectors = [sentence.split() for sentence in chosen], self.real.embed(chosen)
        self.made, self.approximate = {}, False

    def conversation(self):
        number, speakers = next(self.sessions), self.random.sample(NAMES, 2)
        time = datetime(2021, 1, 1, tzinfo=UTC) + timedelta(minutes=self.random.randrange(1_500_000))
        turns = (
            {"role": "user", "name": speakers[at % 2], "content": self._message(), "time": time} for at in range(TURNS)
        )
        return list(turns), f"filler-{number}"

    def _message(self):
        picks = self.random.choices(range(len(self.sentences)), k=self.random.choice((2, 2, 4)))
        halves = [self.sentences[pick] for pick in picks]
        text = " ".join(" ".join(s[len(s) // 2 :] if at % 2 else s[: len(s) // 2]) for at, s in enumerate(halves))
        self.made[text] = picks
        return text

    def embed(self, texts, queries=0):
        return normalized(np.stack([self._vector(text) for text in texts]))

    def _vector(self, text):
        if picks := self.made.pop(text, None):
            return self.vectors[picks].sum(axis=0)
        if self.approximate and " " in text:  # a fact drawn from a made-up message
            return self.vectors[self.random.choices(range(len(self.vectors)), k=2)].sum(axis=0)
        return self.real.embed([text])[0]


def add_locomo(memory, data):
    """Store and distill LoCoMo. Return its questions, each with its evidence turns by event id."""
    asked = []
    for conversation in json.loads((data / "locomo.json").read_text(encoding="utf-8")):
        sessions = conversation["sessions"]
        ids = [memory.add(messages, session=f"{conversation['name']}-{n}") for n, messages in enumerate(sessions)]
        for item in conversation["questions"]:
            asked.append((item["question"], {ids[s][m]: sessions[s][m]["content"] for s, m in item["evidence"]}))
    memory.distill()
    return asked


def fill(memory, filler, events, distill=True):
    """Add made-up conversations until the vault has this many events."""
    embedding = workspace_of(memory).embedding
    embedding.embedder, filler.approximate = filler, True
    for at in range((events - workspace_of(memory).store.index.events.count()) // TURNS):
        messages, session = filler.conversation()
        memory.add(messages, session=session)
        if at % 1000 == 999:
            embedding.update()
    memory.distill() if distill else embedding.update()
    embedding.embedder = filler.real


def peak_megabytes():
    """Of this process. Linux's `ru_maxrss` would count the parent that started it too."""
    if sys.platform == "linux":
        with open("/proc/self/status", encoding="utf-8") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":  # a process that only recalls: python big_vault.py VAULT < queries
    from memfs import Memory

    with Memory(sys.argv[1]) as opened:
        for query in sys.stdin:
            opened.recall(query)
    print(peak_megabytes())
