"""What the user said, quoted: rules, corrections, decisions with their reasons, and what they put off."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import ASIDE, note
from memfs.distill.coding.prose import Piece, masked
from memfs.distill.coding.rulings import PASSING, is_lasting, ruling
from memfs.distill.coding.voice import own_words
from memfs.distill.coding.wording import content, cue, length, names, opening
from memfs.distill.statements import is_setting, slotted
from memfs.records import Claim

LONGEST = 55  # words of a quotation
SETTING = 0.55  # the weight of a plain statement of how something is set
FILLER = re.compile(
    r"^(?:-> )?(?:(?:ok(?:ay)?|yes|yeah|yep|hmm+|ah|oh|so|and|but|also|now|then|well|sorry|actually|great|thanks|"
    r"right|wait|question|one (?:more|last) \w+|quick \w+)(?:[,.:!]+ | (?=i\b|we\b|let|can|could|but|so|please|"
    r"the\b)))*",
    re.I,
)
CORRECTS = cue(
    r"^(?:no|nope|wait|sorry|stop)(?=[, ])|(?:is|that's|it's) (?:not (?:\w+ )?(?:correct|true|right)|wrong)|i meant|"
    r"my point|(?:doesn't|won't) work (?:since|because)"
)
NORM = cue(
    r"must|(?<!and )(?<!to )(?<!n't need to )make sure|prefere?|(?:i|we)(?:'d| would)? rather|convention|"
    r"(?<!can )(?<!could )(?<!if )(?<!should )(?<!do )we (?:use|keep|want|call)|(?:can|could) we not|"
    r"(?:^|[.,(] ?|and |but |please |(?:^|[.,(] ?|but |and )we |they )(?:don't|do not) (?!know|see|think|have|"
    r"recall|remember|understand|get|"
    r"we|need|break|change anything|fix anything|do anything)\w+|to not (?:have|be|use)|should (?:not|never|"
    r"always|only)|"
    r"shouldn't (?!be|we|it|have)\w+|should belong|belongs in|source of truth"
)
# "Should" alone more often says what a feature is expected to do.
EXPECTS = cue(r"should(?! we| i\b| have| work| be (?:fine|ok|better))|we (?:need|have) to|no need to")
DECIDES = cue(
    r"let'?s|i(?:'d| would) (?:like|want|go)|i want|(?:can|could|should|if) we|we (?:should|could|can just)|go with|"
    r"we (?:decided|removed|switched|chose|moved|agreed)|i like|"
    r"(?:^|please |can you |could you )(?:also |just |now )?(?:add|use|change|make|move|rename|remove|replace|switch|"
    r"keep|drop|store|put|set|implement|create|update|split|revert|disable|enable)"
)
ACCEPTS = cue(r"(?:is|that's|it's) (?:fine|ok|okay|acceptable|not worth|overkill|too \w+)|on purpose|intentional")
POSTPONES = cue(r"for now|(?:do|build|add|fix|handle|revisit) \w+(?: \w+)? later|out of scope|separate PR")
# Directions for the next few minutes, and news of them.
ERRAND = cue(
    r"(?:can|could) (?:you|we) (?:\w+ ){0,2}?(?:check|look|take a look|review|explain|tell|show me|give me|"
    r"summari[sz]e|"
    r"run|print|list|help|see|find|try|read|validate|verify|investigate|compares?|research|propose|suggest|figure|"
    r"analy[sz]e|write me|commit|push|address|think)|let me know|ultrathink|what do you think|i (?:just|got|get|ran|"
    r"tried|did|see|noticed|messed|checked|had|hope)|i'm (?:getting|seeing)|(?:is|are|still) failing|"
    r"don't (?:change|fix|do) "
    r"anything|let's (?:check|confirm|summari[sz]e|look|see|say)|for me|right now|in theory"
)
ERRAND_FIRST = re.compile(r"^(?:can|could) you [^.?`\"]{5,80}?,? and (?=I (?:wonder|think|want|would)|we should)", re.I)
QUESTION = opening(
    r"or|what|what's|why|how|when (?:is|does|do|did)|where|which|who|is|isn't|are|aren't|does|doesn't|do (?:we|"
    r"you|they)|"
    r"did|don't we|was|would|wouldn't|will|any|can it|has|have"
)
VAGUE = cue(
    r"(?:this|these|those)(?= (?:is|was|are|to|in|for|as|so|and|but|too|now|should|would|will|can|by|from|with|a|the|"
    r"into|on|again|then|somehow|first|instead|change|fix|approach|one|won't|context)\b|[,.?!]|$)|it|it's|its|them|"
    r"they|he|him|that's|both|(?:do|for|with|like|to|on|use|make|add|change|keep) that(?! \w+ (?:is|are|should))|"
    r"the (?:others?|same|first|second|last|rest|issue|script)|again|(?:do|for|with|fix|try|in|and|address|at) \d|"
    r"^\d|^that|^like|^but|instead(?! of)"
)


def from_prompt(exchange: Exchange, name: str) -> Iterator[Claim]:
    if not (prompt := exchange.prompt):
        return
    for piece in quotations(exchange):
        kind, weight = judged(piece.text, exchange)
        clear = is_clear(piece.text)
        lasting = clear and is_lasting(piece.text)
        # Alone, a request or a question does not say what came of it.
        weight -= 0.04 * piece.text.endswith("?") + 0.12 * (
            kind == "decision" and not _settles(piece.text) and not ruling(piece.text)
        )
        weight = max(weight, 0.7) if lasting else weight if clear else min(weight, ASIDE)
        if weight >= 0.2 or is_setting(piece.text):
            claim = note(quoted(name, piece.text), kind, weight, prompt.speaker, span(prompt, piece.start, piece.end))
            yield _keyed(replace(claim, lasting=lasting), piece.text)


def _keyed(claim: Claim, words: str) -> Claim:
    """A setting gets its key and outline, so that a later value replaces it."""
    if not is_setting(words):
        return claim
    plain = slotted(replace(claim, text=wording.sentence(words)))
    return replace(plain, text=claim.text, weight=max(claim.weight, SETTING))


def _settles(text: str) -> bool:
    return bool(re.search(r"\blet'?s\b|^no\b|\bwe [a-z]+ed\b(?<!need)|\bi(?:'d| would) (?:like|rather)", text, re.I))


def quoted(name: str, words: str) -> str:
    asks = words.endswith("?") or re.match(r"(?:can|could) (?:we|you)\b", words, re.I)
    stop = "" if words.endswith((".", "?", "!")) else "."
    return f"{name} {'asked' if asks else 'said'}: “{words}”{stop}"


def quotations(exchange: Exchange) -> Iterator[Piece]:
    """Runs of the user's sentences, whole where they fit, since one sentence leans on the next."""
    for pieces in own_words(exchange):
        runs: list[list[Piece]] = []
        for piece in map(_bare, pieces):
            fits = runs and sum(length(each.text) for each in [*runs[-1], piece]) <= LONGEST
            if fits and not is_lasting(piece.text) and not any(map(is_setting, (runs[-1][-1].text, piece.text))):
                runs[-1].append(piece)
            else:
                runs.append([piece])
        for run in runs:
            while run and (run[-1].text.endswith((":", " and")) or (len(run) > 1 and _only_asks(run[-1].text))):
                run.pop()
            while len(run) > 1 and _only_asks(run[0].text):
                run.pop(0)
            text = FILLER.sub("", ERRAND_FIRST.sub("", FILLER.sub("", " ".join(piece.text for piece in run))))
            telling = 4 <= length(text) <= LONGEST and len(content(text)) + len(names(text)) >= 2
            if (telling or is_setting(text)) and wording.balanced(text):
                yield Piece(text, run[0].start, run[-1].end)


def _bare(piece: Piece) -> Piece:
    """A remark in brackets after a question is a sentence of its own."""
    whole = piece.text.startswith("(") and piece.text.index(")") == len(piece.text) - 1 if ")" in piece.text else False
    return replace(piece, text=piece.text[1:-1]) if whole else piece


def is_clear(text: str) -> bool:
    """Pronouns are fine once the quotation has named something for them to mean, or goes on to spell it out."""
    if wording.POINTS_OUT.search(text) or re.search(r"\bthe others\b|:$", text):
        return False
    vague = VAGUE.search(masked(text))
    before = text[: vague.start()] if vague else text
    return len(content(before)) + len(names(before)) >= 2 or len(content(text)) >= 10


def judged(text: str, exchange: Exchange) -> tuple[str, float]:
    """A rule often comes as a question or a correction, so what the agent did next counts too."""
    grammar = masked(text)
    acted = bool(exchange.edited)
    norm = bool(NORM.search(grammar)) and not PASSING.search(grammar)
    corrects = bool(exchange.prompt and CORRECTS.search(masked(exchange.prompt.text[:300])))
    weight = (
        0.03 * bool(names(text))
        + 0.09 * bool(wording.REASON.search(grammar))
        + 0.04 * bool(wording.CONTRAST.search(grammar))
        + 0.012 * (min(len(content(text)), 8) - 5)
        + 0.05 * (corrects or exchange.conceded)
        - 0.14 * (not norm and bool(ERRAND.search(grammar)))
        - 0.25 * bool(QUESTION.match(grammar))
    )
    if POSTPONES.search(grammar):
        return "open", weight + 0.5
    if kind := ruling(text):
        return kind, max(weight, 0) + 0.58
    if norm:
        return "instruction", weight + 0.5 + 0.05 * acted
    weight -= 0.1 * ("?" in grammar and not acted)
    if ACCEPTS.search(grammar) and wording.REASON.search(grammar):
        return "decision", weight + 0.44
    if DECIDES.search(grammar) or EXPECTS.search(grammar):
        return "decision", weight + 0.33 + 0.08 * acted + 0.03 * bool(EXPECTS.search(grammar))
    return "fact", min(weight + (0.3 if "?" in grammar else 0.35), 0.48)


def _only_asks(text: str) -> bool:
    grammar = masked(FILLER.sub("", text))
    if grammar.startswith("X") or NORM.search(grammar):
        return False
    return bool(QUESTION.match(grammar) or ERRAND.match(grammar))
