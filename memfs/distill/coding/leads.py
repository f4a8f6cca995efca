"""Why the agent made a change: the user asked for it, picked it from a list, or said yes to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import note
from memfs.distill.coding.prompts import (
    DECIDES,
    ERRAND,
    EXPECTS,
    NORM,
    is_clear,
    judged,
    points_out,
    quotations,
    quoted,
)
from memfs.distill.coding.prose import Block, blocks, masked
from memfs.distill.coding.voice import LONG_PROMPT, OWN_VOICE, pasted_finding
from memfs.distill.coding.wording import content, length, opening
from memfs.records import Claim, Event, Span

LONGEST_REQUEST = 45  # words
LONGEST_ANSWER = 80  # characters; a longer prompt says more than yes
SHORT_PROMPT = 120  # characters
PICK = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yeah|then|please|just|let['’]?s|do|try|use|take|go (?:with|for)|i(?:['’]d)? (?:like|prefer))"
    r"[,.]? ){0,5}(?:(?:option|approach) ([a-e])|(?:option |approach |#)?([1-9]))(?:[,.]? (?:please|then))?\W{0,2}$",
    re.I,
)
YES = opening(r"y|yes|yeah|yep|sure|ok(?:ay)?|go ahead|go for it|do it|sounds good|let['’]?s do (?:it|this|that)|lgtm")
HESITATES = re.compile(r"\b(?:but|not|no|instead|only|first|wait)\b|n['’]t|\?", re.I)
OPTION = re.compile(r"(?:option|approach) ([1-9a-e])\b[:.) –—-]{0,3}(.*)|([1-9])[.)] (.+)", re.I)
OFFER = re.compile(
    r"(?:(?:do you )?want me to|would you like me to|should i|shall i) (?:also |now )?(.{15,200})\?$", re.I
)
BY_NUMBER = re.compile(r"\b(?:do|fix|address|with|for|try|implement|think) #?\d\b|^\d|^\"|^like\b", re.I)
RECOMMENDS = opening(r"i(?: would|['’]d)? (?:recommend|suggest|go with)|the (?:cleanest|simplest|best|safest) \w+ is")
ADVICE = re.compile(r"I(?: would|['’]d)? (?:recommend|suggest|go with) ")
COMPLAINS = wording.cue(
    r"bug|wrong|broken|fail\w*|crash\w*|errors?|warning|los[et]s?|drops|missing|slow|flaky|hangs?|leak\w*|twice|"
    r"tim(?:es|ing) out|keeps? \w+ing|(?:does|do|is|are|wo|ca)(?:n't| not)"
)
POINTS = re.compile(r"\b(?:this|that|these|those|it|them|or|your?)\b", re.I)
RECOMMENDED = re.compile(
    r" ?\((?:[^()]{0,20} )?(?:recommended|preferred|simplest|best)[^()]{0,20}\)| (?:recommended|best \w+)$", re.I
)


@dataclass(frozen=True, slots=True)
class Lead:
    """A sentence to put before the outcome, and how much more the outcome is worth for it."""

    text: str
    spans: tuple[Span, ...]
    bonus: float
    complains: bool = False  # it tells of a fault, so it is the symptom for a diagnosis
    kind: str = "decision"
    alone: bool = False  # it is a note even if the report has nothing to add
    plain_wish: bool = False  # it gives no reason and sets no rule, so its outcome may say it all


def lead_of(exchange: Exchange, name: str) -> Lead | None:
    return _wish(exchange, name) or _finding(exchange, name)


def _finding(exchange: Exchange, name: str) -> Lead | None:
    """A reviewer's words are not the user's, but once the agent has acted on them they say why the code changed."""
    found = pasted_finding(exchange) if exchange.changed_product else None
    if not found or not exchange.prompt or wording.is_chore(found.text):
        return None
    cited = (span(exchange.prompt, found.start, found.end),)
    return Lead(f"{name} pasted: “{found.text}”", cited, 0.08, kind="cause")


def _wish(exchange: Exchange, name: str) -> Lead | None:
    prompt, proposal = exchange.prompt, exchange.proposal
    if not prompt:
        return None
    answer = prompt.text.strip()
    if not (proposal and exchange.previous and exchange.edited and len(answer) <= LONGEST_ANSWER):
        return _request(exchange, name)
    whole = span(prompt, 0, len(prompt.text))
    choice, _, reason = answer.partition(". ")
    pick = None if reason and choice.isdigit() else PICK.match(choice)  # "2. Add…" is a list item
    if pick and (option := _option(proposal, (pick[1] or pick[2]).lower())):
        because = f", and said: “{' '.join(reason.split())}”" if reason else "."
        return Lead(
            f"{name} chose “{option[0]}”{because}", (whole, option[1]), 0.14, alone=length(f"{option[0]} {reason}") >= 4
        )
    if not pick and not _says_yes(answer):
        return _request(exchange, name)
    if not pick and (offer := _offer(proposal)):
        return Lead(f"{name} agreed to {offer[0]}.", (whole, offer[1]), 0.07)
    # A bare "yes" closes the matter that the prompt before it opened.
    asked = None if exchange.previous.edited else _request(exchange.previous, name)
    return (
        Lead(asked.text, (*asked.spans, whole), max(asked.bonus, 0.04), asked.complains)
        if asked
        else Lead("", (whole,), 0.04)
    )


def _request(exchange: Exchange, name: str) -> Lead | None:
    requests = [
        (judged(piece.text, exchange)[1], piece)
        for piece in quotations(exchange)
        if length(piece.text) <= LONGEST_REQUEST and len(content(piece.text)) >= 2
        if not points_out(piece.text) and not BY_NUMBER.search(piece.text)
    ]
    weight, piece = max(requests, key=lambda request: request[0], default=(0, None))
    if not piece or not exchange.prompt or weight < 0.22:
        return None
    grammar = masked(piece.text)
    wish = bool(DECIDES.search(grammar) or NORM.search(grammar) or (EXPECTS.search(grammar) and "?" not in grammar))
    complains = not wish and bool(COMPLAINS.search(grammar))
    if not complains and ERRAND.search(grammar) and not (wish and weight >= 0.3 and "?" not in grammar):
        return None
    if not is_clear(piece.text) and len(content(piece.text)) < 4:
        return None  # the outcome can say what "it" was, but not what was wanted
    # A long prompt with no first person, and with a capital, is as likely a program's message as the user's.
    typed = len(exchange.prompt.text) < SHORT_PROMPT or OWN_VOICE.search(exchange.prompt.text[:LONG_PROMPT])
    if not wish and piece.text[0].isupper() and not typed:
        return None
    if not wish and "?" in grammar and not (complains and ". " in grammar):
        return None  # the outcome of a question is its answer, which stands alone
    bonus = min(max(0.05 + (weight - 0.4) * 0.6, 0), 0.16 if wish else 0.04) - 0.12 * wording.is_chore(piece.text)
    kind = "instruction" if judged(piece.text, exchange)[0] == "instruction" else "cause" if complains else "decision"
    cited = (span(exchange.prompt, piece.start, piece.end),)
    plain_wish = kind == "decision" and wish and not wording.explains(piece.text) and not NORM.search(grammar)
    if plain_wish and not is_clear(piece.text):
        return Lead("", cited, min(bonus, 0.04))  # "do the same there" would only muddy the outcome
    return Lead(quoted(name, piece.text), cited, bonus, complains, kind, plain_wish=plain_wish)


def _option(proposal: Event, picked: str) -> tuple[str, Span] | None:
    """The option of that number. Those called "Option" beat a list; with several lists, the choice is unclear."""
    named, listed = [], []
    for block in blocks(proposal.text):
        title = OPTION.match(block.label or block.text)
        if title and title[1] and title[1].lower() == picked and length(title[2] or block.text) >= 2:
            named.append((title[2] or block.text, block))
        elif title and title[3] == picked:
            listed.append((title[4], block))
        elif block.number and str(block.number) == picked and not block.indent:
            listed.append((_described(block), block))
    found = named[:1] or listed
    if len(found) != 1:
        return None
    text, block = RECOMMENDED.sub("", found[0][0]).rstrip(".:"), found[0][1]
    fits = 2 <= length(text) <= 25 and wording.balanced(text)
    return (text, span(proposal, block.start, block.end)) if fits else None


def _described(item: Block) -> str:
    first = item.sentences[0].text if item.sentences else ""
    return f"{item.label}: {wording.lowered(first)}" if item.label and first else item.label or first


def _offer(proposal: Event) -> tuple[str, Span] | None:
    """The closing "Want me to …?", if it is the only question and names what it offers."""
    closing = [piece for block in blocks(proposal.text)[-2:] for piece in block.sentences if piece.text.endswith("?")]
    offer = OFFER.match(closing[0].text) if len(closing) == 1 else None
    if not offer or POINTS.search(masked(offer[1])) or len(content(offer[1])) < 3:
        return None
    return offer[1], span(proposal, closing[0].start, closing[0].end)


def agreed_advice(exchange: Exchange, name: str) -> Iterator[Claim]:
    """The agent recommended one thing, and the user said yes. That is a decision even before any file changes."""
    prompt, proposal = exchange.prompt, exchange.proposal
    if not prompt or not proposal or not _says_yes(prompt.text.strip()):
        return
    advice = [each for block in blocks(proposal.text) for each in block.sentences if RECOMMENDS.match(each.text)]
    if len(advice) == 1 and wording.stands_alone(ADVICE.sub("Use ", advice[0].text)):
        text = f"{name} agreed when the agent said: “{advice[0].text}”"
        cited = (span(prompt, 0, len(prompt.text)), span(proposal, advice[0].start, advice[0].end))
        yield note(text, "decision", 0.58 + wording.substance(advice[0].text), prompt.speaker, *cited)


def _says_yes(answer: str) -> bool:
    return (
        length(answer[:200]) <= 6
        and bool(YES.match(answer))
        and not HESITATES.search(answer)
        and not PICK.match(answer)
    )
