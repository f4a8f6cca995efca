"""The kinds of note that coding work leaves, their headings, and how a note names whose words it holds."""

from dataclasses import replace

from memfs.records import Claim, Span

SECTIONS = {
    "command": "Commands",
    "instruction": "Conventions",
    "term": "Terms",
    "decision": "Decisions",
    "fact": "How it works",
    "change": "Changes",
    "cause": "Problems and causes",
    "open": "Left open",
}
AGENT = "assistant"
ASIDE = 0.3  # the most that a note weighs when it is kept for recall but must stay off the pages


def note(text: str, kind: str, weight: float, speaker: str, *spans: Span) -> Claim:
    weight = round(min(max(weight, 0.02), 0.95), 3)
    return Claim(text=text, spans=spans, kind=kind, section=SECTIONS[kind], weight=weight, speaker=speaker)


def aside(claim: Claim) -> Claim:
    return replace(claim, weight=min(claim.weight, ASIDE))


def credited(text: str, source: str) -> str:
    """`Retries are capped at three (agent).`"""
    return f"{text.rstrip('.!')} ({source})."
