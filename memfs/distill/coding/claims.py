"""The kinds of claim that coding work leaves, and their headings."""

from memfs.records import Claim, Span

SECTIONS = {
    "command": "Commands",
    "instruction": "Conventions",
    "cause": "Problems and causes",
    "fact": "How it works",
}
AGENT = "assistant"
# Weights add up over conversations, so what is only for recall must stay far below a page's.
FOR_RECALL, FOR_A_PAGE = 0.1, 0.6


def claim(text: str, kind: str, weight: float, speaker: str, *spans: Span) -> Claim:
    return Claim(text=text, spans=spans, kind=kind, section=SECTIONS[kind], weight=weight, speaker=speaker)
