"""Which sentences of a prompt are the user's own. Many prompts are pasted logs, reviews or the agent's last reply."""

import re

from memfs.distill.chat.voice import own_sentences
from memfs.distill.coding.exchanges import Exchange
from memfs.distill.coding.prose import LONGEST_TEXT, Sentence, masked, plain, sentences_of

LONG_PROMPT = 1_500  # characters; few people type more
HANDS_OVER = re.compile(r"(?<!remember)(?<!note)(?<!rule)(?<!from now on):(?:\s|$)", re.I)
MACHINE = re.compile(r"^\W*(?:error|warning|fatal|traceback|FAIL|panic)\b|^[$❯⏺⎿+\[{<#/]|\w\.\w+:\d+|[{};]$", re.I)


def typed(exchange: Exchange) -> list[Sentence]:
    """Up to the first that hands something over, such as "here is the review:"."""
    text = exchange.prompt.text if exchange.prompt else ""
    if len(text) > LONG_PROMPT or text.lstrip().startswith("<"):
        return []
    before = plain(report.text[:LONGEST_TEXT]) if (report := exchange.before and exchange.before.report) else ""
    end = min(max((end for _, end in own_sentences(text)), default=0), _handover(text))
    return [
        each
        for each in sentences_of(text)
        if each.end <= end
        and not MACHINE.search(masked(each.text))
        and (len(each.text) < 30 or each.text[:60] not in before)
    ]


def _handover(text: str) -> int:
    found = HANDS_OVER.search(masked(text))
    return found.start() if found else len(text)
