"""What the user said, quoted: rules, corrections, decisions with their reasons, and what they put off."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import ASIDE, note
from memfs.distill.coding.prose import Piece, blocks, masked
from memfs.distill.coding.wording import content, cue, length, names, opening
from memfs.records import Claim, Event

LONGEST = 60  # words of a quotation
OWN_VOICE = cue(r"i|i'm|i'd|i've|we|we're|let's|lets|you|please|me|my|our|us")
REVIEW = re.compile(r"\b(?:High|Medium|Low) Severity\b|(?:^|[.,] )[Cc]onsider \w+ing\b|^\s*<\w+[^>\n]{0,80}>", re.M)
HANDS_OVER = re.compile(
    r"\b(?:feedback|comments?|errors?|this|these|output|logs?|following|says?|said|wrote|got|get|at|check|explain|"
    r"review|handle|fix|address|for|regarding|message|warning|page|email|text)\b[^:\n.?]{0,50}:(?:\s|$)",
    re.I,
)
MACHINE = re.compile(
    r"^\W*(?:error|warning|fatal|traceback|FAIL|panic)\b|^[$❯⏺⎿+\[{<#/]|\S {3,}\S|\w\.\w+:\d+|[{};]$", re.I
)
FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|hmm+|ah|oh|so|and|but|also|now|then|well|sorry|actually|great|thanks|"
    r"right|wait|question|one (?:more|last) \w+|quick \w+)(?:[,.:!]+ | (?=i\b|we\b|let|can|could|but|so|please|"
    r"the\b)))+",
    re.I,
)
CORRECTS = cue(
    r"^(?:no|nope|wait|sorry|stop)(?=[, ])|(?:is|that's|it's) (?:not (?:\w+ )?(?:correct|true|right)|wrong)|"
    r"i meant|my point"
)
LASTING = cue(
    r"from now on|going forward|in (?:the )?future|in general|as a rule|remember (?:that|to)|every time|whenever"
)
ORDER = re.compile(
    r"(?:^|[,;:-] |\bplease |\byou (?:should |must )?|\bwe (?:should |must )?)(?:always|"
    r"never) (?!mind)(?![a-z]+(?:s|ed)\b)",
    re.I,
)
NORM = cue(
    r"should(?:n't| not)?|must|make sure|(?:^|[,(] ?|and |but |please |we |they |i )(?:don't|do not) (?!know|see|think|"
    r"have|recall|remember|understand|get)\w+|prefere?|(?:i|we)(?:'d| would) rather|convention|source of truth|"
    r"no need to|belongs?|not (?:have|be|use|commit)|we (?:need|have) to|we (?:use|keep|want|call)|(?:can|could) we not"
)
DECIDES = cue(
    r"let'?s|i(?:'d| would) (?:like|want|go)|i want|(?:can|could|should) we|we (?:should|could|can just)|go with|"
    r"we (?:decided|removed|switched|chose|moved|agreed)|i like"
)
REQUESTS = cue(
    r"^(?:please )?(?:can you |could you )?(?:also |just |now )?(?:add|use|change|make|move|rename|remove|"
    r"replace|switch|"
    r"keep|drop|store|put|set|implement|create|update|split|revert|disable|enable)"
)
POSTPONES = cue(
    r"for now|(?:do|build|add|fix|handle|revisit) \w+(?: \w+)? later|follow[ -]up (?:with|on|in)|out of scope|"
    r"separate PR"
)
# Directions for the next few minutes.
ERRAND = cue(
    r"(?:can|could) (?:you|we) (?:\w+ ){0,2}?(?:check|look|take a look|review|explain|tell|show me|give me|"
    r"summari[sz]e|"
    r"run|print|list|help|see|find|try|read|validate|verify|investigate|compare|research|propose|suggest|figure|"
    r"analy[sz]e|write me|commit|push|fix|address|think)|let me know|ultrathink|what do you think|i (?:just|got|"
    r"get|ran|"
    r"tried|did|see|noticed|messed|checked|had)|i'm (?:getting|seeing)|(?:is|are|still) failing|don't (?:change|"
    r"fix|do) anything"
)
QUESTION = opening(
    r"what|what's|why|how|when (?:is|does|do|did)|where|which|who|is|isn't|are|aren't|does|doesn't|do (?:we|you|they)|"
    r"did|don't we|was|would|wouldn't|will|any|can it|has|have"
)
VAGUE = cue(
    r"(?:this|these|those)(?= (?:is|was|are|to|in|for|as|so|and|but|too|now|should|would|will|can|by|from|with|a|the|"
    r"into|on|again|then|somehow|first|instead|change|fix|approach|one)\b|[,.?!]|$)|^(?:\S+ ){0,5}(?:it|it's|its|them|"
    r"they|he|him|that's|both|there(?! (?:is|are|should|was)))|(?:do|for|with|like|to|on|use|make|add|change|keep) that"
    r"(?! \w+ (?:is|are|should))|the (?:others?|same|first|second|last|rest)|here|again|(?:do|for|with|fix|try|in|and|"
    r"address|implement|at) \d|^\d|^that"
)


def own_words(prompt: Event) -> list[list[Piece]]:
    """The sentences that the user typed, by paragraph, without what they pasted or quoted."""
    paragraphs: list[list[Piece]] = []
    review = REVIEW.search(prompt.text[:10_000])
    for block in blocks(prompt.text):
        line = prompt.text[block.start : block.end]
        if block.kind not in ("paragraph", "item") or block.indent or MACHINE.search(masked(line)):
            continue
        pieces = list(block.sentences)
        if block.label and pieces:
            pieces[0] = Piece(f"{block.label}: {pieces[0].text}", block.start, pieces[0].end)
        handover = next((n for n, piece in enumerate(pieces) if HANDS_OVER.search(masked(piece.text))), None)
        paragraphs.append(pieces[:handover])
        if handover is not None:
            break
    if review or len(prompt.text) > 300:
        return [pieces for pieces in paragraphs if _is_own(pieces, strict=bool(review) or len(prompt.text) > 1500)]
    return paragraphs


def _is_own(pieces: list[Piece], strict: bool) -> bool:
    text = masked(" ".join(piece.text for piece in pieces))
    return bool(OWN_VOICE.search(text)) and not (strict and not (DECIDES.search(text) or ORDER.search(text)))


def from_prompt(exchange: Exchange, name: str, before: str) -> Iterator[Claim]:
    """`before` is the agent's last reply, which users quote back at it."""
    prompt = exchange.prompt
    if not prompt:
        return
    corrects = bool(CORRECTS.search(masked(prompt.text[:300])))
    for pieces in own_words(prompt):
        for piece, clear in _quotations([piece for piece in pieces if piece.text[:60] not in before]):
            kind, weight = _judged(piece.text, exchange, corrects)
            lasting = bool(kind == "instruction" and clear and _is_lasting(piece.text))
            weight = max(weight, 0.7) if lasting else weight if clear else min(weight, ASIDE)
            if weight >= 0.2:
                text = f"{name} {'asked' if piece.text.endswith('?') else 'said'}: “{piece.text}”"
                claim = note(text, kind, weight, prompt.speaker, span(prompt, piece.start, piece.end))
                yield replace(claim, lasting=lasting)


def _quotations(pieces: list[Piece]) -> Iterator[tuple[Piece, bool]]:
    """Runs of sentences: one that leans on the sentence before it is quoted with it."""
    runs: list[Piece] = []
    for piece in pieces:
        leans = not _is_clear(FILLER.sub("", piece.text)) or wording.REASON.match(piece.text)
        if runs and leans and length(runs[-1].text) + length(piece.text) <= LONGEST and not ERRAND.search(piece.text):
            runs[-1] = Piece(f"{runs[-1].text} {piece.text}", runs[-1].start, piece.end)
        else:
            runs.append(piece)
    for run in runs:
        text = FILLER.sub("", run.text)
        if 4 <= length(text) <= LONGEST and len(content(text)) + len(names(text)) >= 2:
            yield Piece(text, run.start, run.end), _is_clear(text)


def _is_clear(text: str) -> bool:
    """Pronouns are fine once the quotation has named something for them to mean."""
    grammar = masked(text)
    vague = VAGUE.search(grammar)
    named = text[: vague.start() if vague and vague.start() else vague.end() if vague else None]
    enough = len(content(named)) + len(names(named)) >= (3 if vague else 2)
    return enough and wording.balanced(text) and not wording.POINTS_OUT.search(text) and not text.endswith(":")


def _is_lasting(text: str) -> bool:
    grammar = masked(text)
    stated = ORDER.search(grammar) or (LASTING.search(grammar) and (NORM.search(grammar) or REQUESTS.search(grammar)))
    return bool(stated) and not grammar.endswith("?") and not POSTPONES.search(grammar)


def _judged(text: str, exchange: Exchange, corrects: bool) -> tuple[str, float]:
    grammar = masked(text)
    acted = bool(exchange.edited)
    weight = (
        0.04 * bool(names(text))
        + 0.09 * bool(wording.REASON.search(grammar))
        + 0.06 * bool(wording.CONTRAST.search(grammar))
        + 0.015 * (min(len(content(text)), 8) - 5)
        + 0.06 * corrects
        - 0.14 * bool(ERRAND.search(grammar))
        - 0.25 * bool(QUESTION.match(grammar) and not grammar.lower().startswith("when"))
        - 0.10 * (grammar.endswith("?") and not acted)
    )
    if POSTPONES.search(grammar):
        return "open", weight + 0.48
    if ORDER.search(grammar) or LASTING.search(grammar):
        return "instruction", weight + 0.56
    if DECIDES.search(grammar) or REQUESTS.search(grammar):
        weight += 0.07 * bool(NORM.search(grammar)) - 0.1 * wording.is_chore(text)
        return "decision", weight + 0.38 + 0.08 * acted + 0.04 * bool(re.search(r"\blet'?s\b", grammar, re.I))
    if NORM.search(grammar):
        return "instruction", weight + 0.5 + 0.04 * acted
    return "fact", weight + (0.2 if grammar.endswith("?") else 0.36)
