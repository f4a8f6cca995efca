"""A process that works on a vault until told to stop, and prints each write once it has returned."""

import itertools
import json
import sys

from memfs import Memory

root, name, role, rounds = sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])


def acknowledge(id, text):
    print(json.dumps([id, text]), flush=True)


with Memory(root) as memory:
    memory.distill()
    print("ready", flush=True)
    for number in range(rounds) if rounds else itertools.count():
        if role == "reader":
            memory.recall("allergic to what")
            memory.trace("persona.md")
            continue
        text = f"I am allergic to {name}x{number}."
        if role == "writer":
            output = f"{name} {number}\n" * (1 if number % 3 else 900)
            ids = memory.add([{"role": "user", "content": text}, {"role": "tool", "content": output}], session=name)
            acknowledge(ids[0], text)
            acknowledge(ids[1], output)
            memory.distill()
            text = f"Crate {name}x{number} is sealed."
        acknowledge(memory.remember(text).id, text)
        memory.sync()
