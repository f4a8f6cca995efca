"""Sentences whose form alone shows that the user lays something down: a rule, a decision or a term."""

import re

from memfs.distill.coding import wording
from memfs.distill.coding.prose import masked
from memfs.distill.coding.wording import cue

CLAUSE = r"(?:^|[.!?;:] |, so |(?:^|[.!] )(?:no|and|also|but),? )(?:please |just )?"
HABITUALLY = r"(?:(?:only|always|never|usually|generally|normally|typically|explicitly|tend to|try to) )?"
STANDING = cue(
    r"from now on|going forward|^in general|as a rule|remember(?: that| to| this|(?=:))|(?:every time|whenever) you"
)
ALWAYS = re.compile(
    rf"(?:{CLAUSE}|, |\b(?:you|we) (?:should |must )?)(?:always|never) (?!mind|get|see|have)(?![a-z]+(?:[^s]s|ed)\b)",
    re.I,
)
PASSING = cue(
    r"for now|this time|for the moment|while (?:we|i|you)|until|yet|today|right now|(?:for|in) this (?:task|session|"
    r"one)|don'?t (?:worry|bother|stop|know|think|see|have|need|understand|get|\w+ anything)|stop (?:for|here|now)"
)
RULE_FORMS = (
    r"(?:don['’]?t|do not|avoid|no more|prefer) (?!we|you|i\b)",
    r"(?:stop|you keep) \w+ing ",
    r"no (?!need|idea|problem|worries|luck|change|error)(?:[\w()`-]+ ){0,2}?(?:\w+s[.,]|[\w()`-]+ in )",  # no mocks in…
    r"(?:use|put|keep|write|name) [^.?]{2,80}(?:\b(?:for|in|on) (?:all|every|any)|, not|\beverywhere|\binstead)\b",
    r"(?:use )?(?!(?:it|that|this|still|is|was|does|maybe|probably|\w+ly)\b)"
    r"[\w.-]+,? not (?!\w+ing\b)[\w.-]+\.?$",  # tabs not spaces
    rf"we {HABITUALLY}(?:use|prefer|follow|keep|put|write|name|avoid|don['’]?t (?:use|want|allow|commit|do))\b",
    r"our [\w -]{3,30} (?:follows?|uses?|lives?|go(?:es)?) ",
    r"i (?:don['’]?t|do not) (?:want|like)\b",
    r"(?:you(?:['’]ll| will)? (?:need|have) to |make sure (?:to|you) )?run [^.?]{2,60} (?:before|after|whenever) ",
    # A bare plural, or "every", speaks of all such things.
    r"(?:(?:all|every|each|any) (?:[\w-]+ ){1,3}|(?!(?:the|this|that|these|those|"
    r"it) )(?:[\w-]+ ){0,2}[a-z]{2,}[^sui\W]s )(?:must|should(?! (?:now|work|have been))|(?:has|have|needs?) to|(?:go|"
    r"live|belong)s? (?:in|under))\b",
)
RULE = re.compile(rf"{CLAUSE}(?:{'|'.join(RULE_FORMS)})", re.I)
DECISION = re.compile(
    rf"{CLAUSE}(?:(?:let['’]?s|we['’]ll|we will|i['’]ll|i['’]d) (?:go with|stick (?:with|to)|stay (?:with|on)|"
    r"switch to)"
    r"|we(?:['’]ve| have)? (?:decided|chose|agreed|settled on|standardi[sz]ed|switched|dropped|moved away))\b",
    re.I,
)
TERM = re.compile(
    r"""^(?:an? |the )?["`][\w -]{2,40}["`] (?:means|is (?:an?|one|our|what|the (?:name|term)))\b"""
    r"|^an? [\w-]+(?: [\w-]+)? (?:is (?:an?|one|the)|means) |^[\w-]+ (?:stands|is short) for "
    r"|\bwe call (?!it\b|this\b)(?:the|an?|our) [\w -]{3,60} (?:the|an?) \w"
    r"|\b(?:by|when (?:i|we) say) [\w\"`, -]{2,40} (?:i|we) mean\b",
    re.I,
)


def ruling(text: str) -> str | None:
    """The kind of note that the words make by their form, if any."""
    grammar = masked(text)
    if PASSING.search(grammar) or (grammar.endswith("?") and not re.search(r"[.!] ", grammar)):
        return None
    if TERM.search(text):
        return "term"
    if is_lasting(text) or RULE.search(grammar):
        return "instruction"
    return "decision" if DECISION.search(grammar) and len(wording.content(text)) >= 2 else None


def is_lasting(text: str) -> bool:
    """Only a rule that says it lasts may reach the persona, so "always" for the length of a debugging run does not."""
    grammar = masked(text)
    stated = ALWAYS.search(grammar) or STANDING.search(grammar)
    return bool(stated) and not grammar.endswith("?") and not PASSING.search(grammar)
