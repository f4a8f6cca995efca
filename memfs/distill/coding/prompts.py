"""What the user said, quoted: rules, corrections, decisions with their reasons, and what they put off."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import ASIDE, note
from memfs.distill.coding.prose import Piece, masked
from memfs.distill.coding.rulings import PASSING, is_lasting, ruling
from memfs.distill.coding.voice import OWN_VOICE, own_words
from memfs.distill.coding.wording import content, cue, length, names, opening
from memfs.distill.statements import is_setting, slotted
from memfs.records import Claim

LONGEST = 55  # words of a quotation
SETTING = 0.55  # the weight of a plain statement of how something is set
FILLER = re.compile(
    r"^(?:-> )?(?:(?:ok(?:ay)?|yes|yeah|yep|hmm+|ah|oh|hey|so|and|but|also|actually|honestly|btw|by the way|"
    r"fyi)[,.:!]* |(?:now|then|well|sorry|good|great|perfect|awesome|cool|nice|thanks|right|wait|no wait|question|"
    r"just so you know|(?:one|another|quick) (?:\w+ ){0,2}\w+(?=:))[,.:!]+ )*",
    re.I,
)
CORRECTS = cue(r"^(?:no|nope|wait|sorry|stop)(?=[, ])|(?:is|that's|it's) (?:not (?:correct|true|right)|wrong)|i meant")
NORM = cue(
    r"must|(?:^|[.,] |we need to )make sure|prefer(?:s|red)?|(?:i|we)(?:'d| would)? rather|convention|should belong|"
    r"belongs in|(?<!can )(?<!could )(?<!if )(?<!should )(?<!do )we (?:use|keep|want|call)|(?:can|could) we not|"
    r"(?:^|[.,] |please |(?:^|[.,] |but |and )we )(?:don'?t|do not) "
    r"(?!know|see|think|have|remember|understand|get|we|need|\w+ anything)\w+|"
    r"should(?: not|n't| never| always| only) (?!we|it)\w+|source of truth|to not (?:have|be|use)"
)
# "Should" alone more often says what a feature is expected to do.
EXPECTS = cue(r"should(?! we| i\b| have| work| be (?:fine|ok|better))|we (?:need|have) to|no need to")
DECIDES = cue(
    r"let'?s|i(?:'d| would) (?:like|want|go)|i want|(?:can|could|should) we|we (?:should|could|can just)|go with|"
    r"we (?:decided|removed|switched|chose|moved|agreed)|i like|"
    r"(?:^|[.,] |please |can you |could you )(?:also |just |now )?(?:add|use|change|make|move|rename|remove|replace|"
    r"switch|keep|drop|store|put|set|implement|create|update|split|revert|disable|enable)"
)
SETTLES = cue(r"let'?s|^no|we [a-z]+ed(?<!need)|i(?:'d| would) (?:like|rather)|^(?:use|remove|drop|keep|rename)")
ACCEPTS = cue(r"(?:is|that's|it's) (?:fine|ok|okay|acceptable|not worth|overkill|too \w+)|on purpose|intentional")
POSTPONES = cue(
    r"(?:skip|leave|keep|ignore|park|fine|enough)\b[^.?]{0,60} for now|out of scope|(?:separate|follow-up) PR|"
    r"(?:do|build|add|fix|handle|revisit|leave|defer) [^.?,]{2,40} (?:later|(?:for|until) (?:the )?next \w+)"
)
# Directions for the next few minutes, and news of them.
ERRAND = cue(
    r"(?:(?:can|could) (?:you|we)|let'?s) (?:\w+ ){0,2}?(?:(?:re)?check|look|review|explain|tell|show me|give me|"
    r"summari[sz]e|run|print|list|help|see|find|try|read|confirm|validate|verify|investigate|compare|research|propose|"
    r"suggest|figure|analy[sz]e|commit|push|address|think)|let me know|what do you think|for me|right now|"
    r"i (?:just|got|get|ran|tried|did|see|noticed|checked|had|hope)|i'm (?:getting|seeing)|(?:is|are|still) failing|"
    r"don't \w+ anything"
)
TELLS_HOW = opening(r"(?:run|build|test|deploy|release)[\w ]{0,25} (?:with|via|using)|to [\w ]{3,30}, run")
REASON_GIVEN = re.compile(r" (?:since|because) (.+)")
THEN_A_WISH = re.compile(r" and (?=(?:I|we) )")  # "can you review it and I think we should…"
CHECKS = re.compile(
    r", (?:right|or|correct|no) ?\?$|\bI (?:hope|guess|assume) ?\?$"
)  # the user is making sure, not laying down
GROUNDWORK = cue(r"explain|describe|propose|research|rewrite|markdown")
NUMBERED = re.compile(r"\d[.)] $")
MUSES = cue(r"wonder\w*|maybe|not sure|might|what if|somehow")
QUESTION = opening(
    r"or|what(?:'s)?|why|how|when (?:is|does|do|did)|where|which|who|(?:is|are|does|did|was|would|could)n't|is|are|"
    r"does|do(?:n't)? (?:we|you|they)|did|was|would|will|any|can it|has|have"
)
VAGUE = cue(
    r"(?:this|these|those)(?= (?:is|was|are|to|in|for|as|so|and|but|too|now|should|would|will|can|by|from|with|a|the|"
    r"into|on|again|then|because|first|instead|change|fix|approach|one)\b| ?[,.?!]|$)|it|it's|its|them|they|he|him|"
    r"that's|both|(?:do|for|with|like|to|on|use|make|add|change|keep) that(?! \w+ (?:is|are|should))|"
    r"the (?:others?|same|first|second|last|rest|issue|script)|(?:do|for|with|fix|try|in|and|address|at|think) \d|"
    r"^\d|^that|^like|^since|^for example|instead(?! of)"
)


def from_prompt(exchange: Exchange, name: str) -> Iterator[Claim]:
    if not (prompt := exchange.prompt):
        return
    for piece in quotations(exchange):
        kind, weight = judged(piece.text, exchange)
        # A numbered line answers a numbered question, which it does not repeat.
        answers = kind == "fact" and NUMBERED.search(prompt.text[max(piece.start - 4, 0) : piece.start])
        clear = is_clear(piece.text) and not answers
        lasting = clear and is_lasting(piece.text)
        # Alone, a request or a question does not say what came of it.
        weight -= 0.05 * piece.text.endswith("?") + 0.1 * (kind == "decision" and _is_upkeep(piece.text))
        weight -= 0.12 * (kind == "decision" and not _settles(piece.text, exchange))
        weight = max(weight, 0.7) if lasting else weight if clear else min(weight, ASIDE)
        if weight >= (0.2 if length(piece.text) > 3 else 0.4) or is_setting(piece.text):
            claim = note(quoted(name, piece.text), kind, weight, prompt.speaker, span(prompt, piece.start, piece.end))
            yield _keyed(replace(claim, lasting=lasting), piece.text)


def _keyed(claim: Claim, words: str) -> Claim:
    """A setting gets its key and outline, so that a later value replaces it."""
    if not is_setting(words):
        return claim
    plain = slotted(replace(claim, text=wording.sentence(words)))
    return replace(plain, text=claim.text, weight=max(claim.weight, SETTING))


def _is_upkeep(text: str) -> bool:
    return bool(GROUNDWORK.search(masked(text))) or (wording.is_chore(text) and not wording.explains(text))


def _settles(text: str, exchange: Exchange) -> bool:
    """A request that was carried out settles a matter if it says why, or in place of what."""
    carried_out = exchange.changed_product and wording.explains(text) and not _asks(text)
    return bool(SETTLES.search(text) or ruling(text) or carried_out)


def _asks(words: str) -> bool:
    return (words.endswith("?") and ". " not in words) or bool(re.match(r"(?:can|could) (?:we|you)\b", words, re.I))


def quoted(name: str, words: str) -> str:
    stop = "" if words.endswith((".", "?", "!")) else "."
    return f"{name} {'asked' if _asks(words) else 'said'}: “{words}”{stop}"


def quotations(exchange: Exchange) -> Iterator[Piece]:
    """Runs of the user's sentences, whole where they fit, since one sentence leans on the next."""
    for run in (_trimmed(run) for pieces in own_words(exchange) for run in _runs(pieces)):
        if run and (whole := _quotation(run)):
            # A rule that is clear alone is not lost with the vague words around it.
            rules = (_quotation([piece]) for piece in run if NORM.search(masked(piece.text)))
            yield next((each for each in (whole, *rules) if each and is_clear(each.text)), whole)


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    runs: list[list[Piece]] = []
    for piece in map(_bare, pieces):
        fits = runs and sum(length(each.text) for each in [*runs[-1], piece]) <= LONGEST
        if fits and not _stands_apart(piece.text) and not is_setting(runs[-1][-1].text):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _trimmed(run: list[Piece]) -> list[Piece]:
    """Without the questions at either end, unless a reason after one needs it."""
    while run and (run[-1].text.endswith((":", " and")) or (len(run) > 1 and _only_asks(run[-1].text))):
        run = run[:-1]
    while len(run) > 1 and _only_asks(run[0].text) and (is_clear(run[1].text) or not wording.explains(run[1].text)):
        run = run[1:]
    return _without_pointers(run)


def _quotation(run: list[Piece]) -> Piece | None:
    text = FILLER.sub("", " ".join(piece.text for piece in run))
    if (errand := ERRAND.match(masked(text))) and (wish := THEN_A_WISH.search(text, errand.end())):
        text = text[wish.end() :]
    fits = 3 <= length(text) <= LONGEST and len(content(text)) + len(names(text)) >= 2
    return Piece(text, run[0].start, run[-1].end) if (fits or is_setting(text)) and wording.balanced(text) else None


def _without_pointers(run: list[Piece]) -> list[Piece]:
    """A run that opens with "Option 2 won't do, since…" is kept from where it speaks for itself."""
    pointer = wording.POINTS_OUT.search(run[0].text) if run else None
    if not pointer:
        return run
    rest = REASON_GIVEN.search(run[0].text, pointer.end())
    return [replace(run[0], text=f"[…] {rest[1]}"), *run[1:]] if rest else run[1:] or run


def _stands_apart(text: str) -> bool:
    aside = text.lower().startswith(("also", "by the way", "btw")) and ruling(FILLER.sub("", text))
    return bool(aside) or is_lasting(text) or is_setting(text)


def _bare(piece: Piece) -> Piece:
    """A remark in brackets after a question is a sentence of its own."""
    whole = piece.text.startswith("(") and piece.text.index(")") == len(piece.text) - 1 if ")" in piece.text else False
    return replace(piece, text=piece.text[1:-1]) if whole else piece


def points_out(text: str) -> bool:
    return bool(wording.POINTS_OUT.search(text.removeprefix("[…] ")))


def is_clear(text: str) -> bool:
    """Pronouns are fine once the quotation has named something for them to mean, or goes on to spell it out."""
    if points_out(text) or re.search(r":$|^(?:like|since|for example) ", text, re.I):
        return False
    vague = VAGUE.search(masked(text))
    before = text[: vague.start()] if vague else text
    return len(content(before)) + len(names(before)) >= 2 or len(content(text)) >= (6 if wording.explains(text) else 8)


def judged(text: str, exchange: Exchange) -> tuple[str, float]:
    """A rule often comes as a question or a correction, so what the agent did next counts too."""
    grammar = masked(text)
    acted = bool(exchange.edited) and not exchange.changed_only_documents
    norm = bool(NORM.search(grammar)) and not PASSING.search(grammar)
    corrects = bool(exchange.prompt and CORRECTS.search(masked(exchange.prompt.text[:300])))
    weight = (
        0.03 * bool(names(text))
        + 0.11 * bool(wording.REASON.search(grammar))
        + 0.04 * bool(wording.CONTRAST.search(grammar))
        + 0.012 * (min(len(content(text)), 8) - 5)
        + 0.05 * (corrects or exchange.conceded)
        - 0.14 * (not norm and bool(ERRAND.search(grammar)))
        - 0.05 * bool(MUSES.search(grammar))
        - 0.25 * bool(QUESTION.match(grammar) and not (acted and "? " in grammar))
    )
    if POSTPONES.search(grammar):
        return "open", weight + 0.54
    if kind := ruling(text):
        return kind, max(weight, 0) + 0.62
    if norm:
        return "instruction", weight + 0.5 + 0.05 * bool(exchange.edited) - 0.08 * bool(CHECKS.search(grammar))
    if exchange.noted and "?" not in grammar:
        return "fact", weight + 0.52
    if TELLS_HOW.match(text):
        return "instruction", weight + 0.52
    weight -= 0.1 * ("?" in grammar and not acted)
    if ACCEPTS.search(grammar) and wording.REASON.search(grammar):
        return "decision", weight + 0.44
    if DECIDES.search(grammar) or EXPECTS.search(grammar):
        return "decision", weight + 0.37 + 0.1 * acted + 0.03 * bool(EXPECTS.search(grammar))
    # What the user asserts, and the agent then grants, is something that only the user knew.
    asserts = not grammar.endswith("?") and not wording.HEDGE.search(grammar)
    granted = asserts and (corrects or (exchange.conceded and bool(OWN_VOICE.search(grammar))))
    return "fact", min(weight + (0.3 if grammar.endswith("?") else 0.35) + 0.05 * granted, 0.58 if granted else 0.48)


def _only_asks(text: str) -> bool:
    grammar = masked(FILLER.sub("", text))
    if grammar.startswith("X") or NORM.search(grammar):
        return False
    errand = ERRAND.match(grammar) or (grammar.lower().startswith("can you") and not DECIDES.search(grammar))
    return bool(QUESTION.match(grammar) or errand)
