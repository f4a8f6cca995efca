"""Which words of a prompt are the user's own. Many prompts are pasted logs, reviews or the agent's last reply."""

import re

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import PLAN, Exchange
from memfs.distill.coding.prose import LONGEST_TEXT, Block, Piece, blocks, masked, plain
from memfs.distill.coding.wording import cue, length, opening
from memfs.records import Span

LONG_PROMPT = 1_500  # characters; few people type more
MYSELF = cue(r"i|i'm|i've|my")
OWN_VOICE = cue(r"i|i['’](?:m|d|ve|ll)|we|we['’]re|let['’]?s|(?:can|could|would) you|please|me|my|our|us")
IMPERATIVE = opening(r"always|never|don['’]t|do not|use|prefer|avoid|keep|make|from now on|remember|no|stop")
REVIEW = re.compile(r"\b(?:High|Medium|Low) Severity\b|(?:^|[.,] )[Cc]onsider \w+ing\b", re.M)
TAGGED = re.compile(r"\s*<\w+[^>\n]{0,80}>")
HANDS_OVER = re.compile(
    r"\b(?:feedback|comments?|errors?|this|these|output|logs?|following|says?|said|wrote|got|get|at|check|explain|"
    r"review|handle|address|regarding|message|warning|page|email|text|failed|exception)\b[^:\n.?]{0,40}:(?:\s|$)",
    re.I,
)
OBJECTION = re.compile(r"\b(?:that|this)(?: is|'s) (?:not (?:\w+ )?(?:correct|true|right)|wrong), ", re.I)
TURNS_BACK = cue(r"(?:can|could) we|let's")
NOT_HANDED_OVER = cue(r"remember|note|keep in mind|rule|from now on")
MACHINE = re.compile(
    r"^\W*(?:error|warning|fatal|traceback|FAIL|panic)\b|^[$❯⏺⎿+\[{<#/]|\S {3,}\S|\w\.\w+:\d+|[{};]$|--- ", re.I
)


def own_words(exchange: Exchange) -> list[list[Piece]]:
    """The sentences that the user typed, by paragraph."""
    text = exchange.prompt.text if exchange.prompt else ""
    if PLAN.match(text) or TAGGED.match(text):
        return []
    before = plain(exchange.proposal.text[:LONGEST_TEXT]) if exchange.proposal else ""
    suspect = len(text) > LONG_PROMPT or bool(REVIEW.search(text))
    paragraphs: list[list[Piece]] = []
    found, pasting = blocks(text), False
    for block in found:
        line = masked(text[block.start : block.end])
        # After a paste, people often end with a line of their own.
        if not block.sentences or (pasting and not (block is found[-1] and TURNS_BACK.search(line))):
            continue
        pieces = [piece for piece in _labelled(block) if len(piece.text) < 30 or piece.text[:60] not in before]
        handover = next((place for place, piece in enumerate(pieces) if _hands_over(piece.text)), None)
        pasting = handover is not None
        pieces = [piece for piece in pieces[:handover] if not suspect or _in_own_voice(piece.text)]
        typed = " ".join(piece.text for piece in pieces)
        if typed and block.indent < 2 and not MACHINE.search(line) and not _reads_as_a_review(typed):
            paragraphs.append(pieces)
    return paragraphs or _after_objection(text)


def pasted_finding(exchange: Exchange) -> Piece | None:
    """The first sentence of a pasted review or report that names some code and what is wrong with it."""
    text = exchange.prompt.text if exchange.prompt else ""
    if PLAN.match(text) or TAGGED.match(text):
        return None
    before = plain(exchange.proposal.text[:LONGEST_TEXT]) if exchange.proposal else ""
    for piece in [piece for block in blocks(text[:LONG_PROMPT]) for piece in block.sentences][:6]:
        finding = piece.text.endswith(".") and length(piece.text) <= 45 and wording.FAULT.search(masked(piece.text))
        if (
            finding
            and not piece.text.startswith("Consider")
            and _reads_as_a_review(piece.text)
            and wording.stands_alone(piece.text)
        ):
            return None if piece.text[:60] in before or wording.leaves_unnamed(piece.text) else piece
    return None


def _after_objection(text: str) -> list[list[Piece]]:
    """Whatever was quoted first, the words after "that is wrong," are the user's."""
    objection = OBJECTION.search(text[:LONG_PROMPT])
    return [block.sentences for block in blocks(text, objection.end())[:1] if block.sentences] if objection else []


def is_about_the_user(said: Span, exchange: Exchange) -> bool:
    """ "I prefer small commits" is; "I like the second option" and "we use Postgres" are about the work."""
    typed = any(piece.start <= said.start < piece.end for pieces in own_words(exchange) for piece in pieces)
    picks = wording.POINTS_OUT.search(said.quote) or re.search(r"\b(?:options?|idea|approach|plan)\b", said.quote, re.I)
    reacts = re.search(r"\b(?:like|love|hate)\b", said.quote) and len(wording.content(said.quote)) < 3
    return typed and bool(MYSELF.search(said.quote)) and not picks and not reacts


def _labelled(block: Block) -> list[Piece]:
    first, *rest = block.sentences
    return [Piece(f"{block.label}: {first.text}", block.start, first.end), *rest] if block.label else block.sentences


def _hands_over(text: str) -> bool:
    grammar = masked(text)
    return bool(HANDS_OVER.search(grammar)) and not NOT_HANDED_OVER.search(grammar.partition(":")[0])


def _in_own_voice(text: str) -> bool:
    return bool(OWN_VOICE.search(masked(text)) or IMPERATIVE.match(text))


def _reads_as_a_review(text: str) -> bool:
    """Impersonal, polished and full of identifiers."""
    polished = text[0].isupper() or bool(wording.NAME.match(text))
    return polished and not _in_own_voice(text) and length(text) > 15 and bool(wording.names(text))
