"""Facts made from sentences, for tests of the pure decisions."""

from dataclasses import fields

from memfs.distill.statements import describe
from memfs.records import Fact, Span
from memfs.text.times import parse_time


def fact(text, time, id=None, **more):
    said = parse_time(time)
    id = id or f"f-{said[:10]}"
    claim = describe(text, origin="agent")
    known = {field.name: getattr(claim, field.name) for field in fields(claim)}
    known |= {"spans": (Span(f"e-{id[2:]}", 0, len(text), text),), "said_at": said, "session": id, "known_from": said}
    return Fact(id=id, **known | more)
