"""The words that say how to take a statement: as denied, unsure, passing, lasting, or as a change."""

import re

from memfs.english.lexicon import verb
from memfs.english.words import listed, words_of

NEGATION = re.compile(r"\b(?:not|never|no(?![,.!:])|nobody|nothing|none|neither|without|cannot|dont)\b|n['’]t\b", re.I)
HEDGE = re.compile(
    r"\b(?:might|(?-i:may)|maybe|perhaps|probably|likely|possibly|hopefully|supposedly|if|unless|whether|could"
    r"|(?:not |un)sure|seems?|suspect|consider(?:s|ed|ing)?|think(?:s|ing)?|thought|guess|hop(?:e[ds]?|ing)"
    r"|wish(?:e[sd])?|pretend|imagine|suppose)\b",
    re.I,
)
PASSING = re.compile(
    r"\b(?:(?<!starting )(?<!as of )(?:today|tomorrow)|tonight|for now|for the (?:moment|time being)|temporar\w+|while"
    r"|(?<!postponed )(?<!delayed )until|on (?:holiday|vacation)"
    r"|(?<!as of )this (?:time|once|one|morning|afternoon|evening|week|weekend|month)"
    r"|for (?:this|the (?:next|rest of)) (?!repo|project|codebase)\w+"
    r"|for (?:the|a|a few|a couple of|\d+|two|three|six) (?:day|week|weekend|month|summer|winter|semester)s?)\b",
    re.I,
)
LASTING = re.compile(
    r"\b(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|by default|as a rule|at all times)\b",
    re.I,
)
# The "now" of "right now" and of "for two years now" announces no change.
SO_FAR = re.compile(r"\bfor (?:\S+ ){0,6}(?:day|week|month|year|while|age|time)s? now\b")
CHANGE = re.compile(
    r"\b(?:(?<!right )(?<!for )now|nowadays|these days|instead|any ?more|no longer|again|as of|starting today"
    r"|from here on|going forward)\b",
    re.I,
)
CHANGE_VERBS = listed("""
    become bring bump change convert cut decrease delay double downgrade drop extend fall grow halve increase lower
    migrate move port postpone promote push put raise rebrand reduce relocate rename replace reschedule reset rewrite
    rise settle shift shorten slip swap switch trade transfer transition update upgrade
""")
END_VERBS = listed("""
    abandon break cancel close die discontinue ditch divorce drop dump end finish fire graduate leave lose quit remove
    resign retire return scrap sell separate shut split stop uninstall
""")


def announces_change(text: str) -> bool:
    return bool(CHANGE.search(SO_FAR.sub("", text.lower())))


def tells_of_change(text: str) -> bool:
    """The same, or that it has a verb of change in the past."""
    verbs = filter(None, map(verb, words_of(text)))
    return announces_change(text) or any(lemma in CHANGE_VERBS and form == "past" for lemma, form in verbs)
