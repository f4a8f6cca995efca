"""What the agent said of the code, sentence by sentence. Recall gives these, and no page shows them."""

import re
from collections.abc import Iterator
from itertools import islice

from memfs.distill.coding.claims import AGENT, FOR_RECALL, claim
from memfs.distill.coding.prose import as_sentence, masked, names, sentences_of, stands_alone
from memfs.records import Claim, Event
from memfs.records.facts import span_in

MOST = 12  # of one message
REASON = re.compile(r"\b(?:because|so that|instead of|rather than|to avoid|to prevent|otherwise)\b", re.I)


def from_report(event: Event) -> Iterator[Claim]:
    """Those that stand alone, and name some code or give a reason."""
    labelled = ((each, f"{each.label}: {each.text}" if each.label else each.text) for each in sentences_of(event.text))
    for each, text in islice(((each, text) for each, text in labelled if _is_finding(text)), MOST):
        yield claim(as_sentence(text), "fact", FOR_RECALL, AGENT, span_in(event, each.start, each.end))


def _is_finding(text: str) -> bool:
    return stands_alone(text) and bool(names(text) or REASON.search(masked(text)))
