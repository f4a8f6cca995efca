"""The frozen records that every layer shares. They hold data and do no I/O."""

from memfs.records.events import Conversation, Event, Message, Skipped
from memfs.records.facts import Claim, Extraction, Fact, Span, Window
from memfs.records.ledger import Record
from memfs.records.pages import Doc, Page, Scene, Section
from memfs.records.plain import as_json, compact

__all__ = [
    "Claim",
    "Conversation",
    "Doc",
    "Event",
    "Extraction",
    "Fact",
    "Message",
    "Page",
    "Record",
    "Scene",
    "Section",
    "Skipped",
    "Span",
    "Window",
    "as_json",
    "compact",
]
