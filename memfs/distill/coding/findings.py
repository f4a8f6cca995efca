"""What the agent said of the code, sentence by sentence. Recall gives these, and no page shows them."""

import re
from collections.abc import Iterator

from memfs.distill.coding.claims import AGENT, FOR_RECALL, claim, span
from memfs.distill.coding.prose import as_sentence, masked, names, sentences_of, stands_alone
from memfs.records import Claim, Event

MOST = 12  # of one message
REASON = re.compile(r"\b(?:because|so that|instead of|rather than|to avoid|to prevent|otherwise)\b", re.I)


def from_report(event: Event) -> Iterator[Claim]:
    """Those that stand alone, and name some code or give a reason."""
    found = 0
    for each in sentences_of(event.text):
        text = f"{each.label}: {each.text}" if each.label else each.text
        if stands_alone(text) and (names(text) or REASON.search(masked(text))) and (found := found + 1) <= MOST:
            yield claim(as_sentence(text), "fact", FOR_RECALL, AGENT, span(event, each.start, each.end))
