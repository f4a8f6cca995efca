"""Conversations for the chat distiller's tests. Everyone in them is fictional."""

from memfs.distill.chat import extract
from memfs.records import Event, Window

WEDNESDAY = "2026-06-10T09:00:00.000Z"


def events(*turns):
    """A turn is the user's text, or (who, text): a role, or a person's name."""
    made = []
    for at, turn in enumerate(turns):
        who, text = ("user", turn) if isinstance(turn, str) else turn
        role, name = (who, None) if who.islower() else ("user", who)
        kind = "tool_result" if role == "tool" else "message"
        made.append(
            Event(id=f"e-{at}", session="s", position=at, time=WEDNESDAY, role=role, name=name, text=text, kind=kind)
        )
    return tuple(made)


def extraction(*turns, owner=None):
    said = events(*turns)
    return extract(Window(events=said, fresh=frozenset(event.id for event in said), owner=owner))


def claims(*turns, owner=None):
    return extraction(*turns, owner=owner).claims


def texts(*turns, owner=None):
    return [claim.text for claim in claims(*turns, owner=owner)]
