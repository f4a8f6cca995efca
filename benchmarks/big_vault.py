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
import time
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count

import numpy as np

from memfs import Memory
from memfs.config import MachineSettings
from memfs.index.arrays import normalized
from memfs.memory import workspace_of
from memfs.providers.embedders import embedder_for
from memfs.records import Conversation, Message
from memfs.store import capture
from memfs.text.times import stamp
from memfs.vault import logs
from memfs.vault.clock import tick

SENTENCES = 8000
TURNS = 20
AT_ONCE = 1000  # conversations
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
        self.chosen, self.sentences = chosen, [sentence.split() for sentence in chosen]
        self.made, self.approximate = {}, False

    @cached_property
    def vectors(self):
        return self.real.embed(self.chosen)

    def conversation(self):
        number, speakers = next(self.sessions), self.random.sample(NAMES, 2)
        said = stamp(datetime(2021, 1, 1, tzinfo=UTC) + timedelta(minutes=self.random.randrange(1_500_000)))
        turns = (Message(role="user", name=speakers[at % 2], text=self._message(), time=said) for at in range(TURNS))
        return Conversation(session=f"filler-{number}", messages=tuple(turns))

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
    """Add made-up conversations until the vault has this many events. They are neither redacted nor flushed to disk."""
    workspace = workspace_of(memory)
    store = workspace.store
    workspace.embedding.embedder, filler.approximate = filler, True
    for left in range((events - store.index.events.count()) // TURNS, 0, -AT_ONCE):
        with store.writing(), store.index.db.transaction():
            for _ in range(min(left, AT_ONCE)):
                store.read_logs([_write_log(store, filler.conversation())])
        workspace.embedding.update()
    memory.distill() if distill else workspace.embed()
    workspace.embedding.embedder = filler.real


def _write_log(store, conversation):
    vault, ids = store.vault, capture.event_ids(store.index, conversation, resent=False)
    clock = tick(store.index.records.latest_clock(), store.now(), vault.device)
    fresh = dict(zip(ids, conversation.messages, strict=True))
    events = capture.new_events(store.index, store.refs, conversation, fresh, clock, UTC)
    path = f"{vault.own('raw')}/{events[0].time[:10]}/{conversation.session}.{vault.device}.jsonl"
    vault.file(path).parent.mkdir(exist_ok=True)
    vault.file(path).write_bytes(logs.encode(events))
    return path


def built(vault, data, events, distill=True):
    """LoCoMo's questions, for a vault with this many events. One that an earlier run finished is used again."""
    receipt = vault.with_name(f"{vault.name}-{events}.json")
    with Memory.init(vault) as memory:
        if not receipt.exists():
            if workspace_of(memory).store.index.events.count():
                raise SystemExit(f"{vault} is unfinished, or of another size. Delete it.")
            start, asked = time.perf_counter(), add_locomo(memory, data)
            fill(memory, Filler(data), events, distill)
            receipt.write_text(json.dumps(asked), encoding="utf-8")
            print(f"{events:,} events stored in {time.perf_counter() - start:.0f} s", flush=True)
        workspace_of(memory).embed()
    return json.loads(receipt.read_text(encoding="utf-8"))


def peak_megabytes():
    """Of this process. Linux's `ru_maxrss` would count the parent that started it too."""
    if sys.platform == "linux":
        with open("/proc/self/status", encoding="utf-8") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":  # a process that only recalls: python big_vault.py VAULT < queries
    with Memory(sys.argv[1]) as opened:
        for query in sys.stdin:
            opened.recall(query)
    print(peak_megabytes())
