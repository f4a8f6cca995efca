"""Fictional talk for recall's tests."""

ROUTINE = [
    "The bakery on the corner has started selling rye bread.",
    "Our team won the pub quiz by a single point.",
    "The dentist moved my appointment to the afternoon.",
    "I repotted the ferns and they look much happier.",
    "The ferry was cancelled because of the storm.",
    "We watched a documentary about deep sea volcanoes.",
    "The library extended its opening hours for exams.",
    "My cousin is learning to play the trombone.",
]


def say(memory, text, time="2026-03-02T09:00:00Z", session=None, role="user", name=None, project=None):
    message = {"role": role, "content": text, "time": time} | ({"name": name} if name else {})
    return memory.add([message], session=session or time[:10], project=project)[0]


def chatter(memory):
    for day, text in enumerate(ROUTINE, 1):
        say(memory, text, f"2026-02-{day:02}T09:00:00Z")


def ids(result):
    return [hit.id for hit in result.hits]
