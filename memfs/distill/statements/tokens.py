"""A sentence as plain words in the first person, and the cues that say how to take it."""

import re
from dataclasses import dataclass

from memfs.distill.statements.nouns import UNCHANGING, is_name
from memfs.english.cues import HEDGE, PASSING, announces_change
from memfs.english.dates import MONTH, WEEKDAY
from memfs.english.lexicon import form_of, is_known
from memfs.english.words import FUNCTION, MODALS, listed

LONGEST = 400  # characters; a longer text is not one statement
PERIOD = rf"(?:day|night|morning|week|weekend|month|year|spring|summer|autumn|fall|winter|semester|{WEEKDAY}|{MONTH})"
DATE = rf"(?:(?:\d\d? )?{MONTH} )?(?:19|20)\d\d"
# When something happened, as opposed to a date that is itself the value.
WHEN = re.compile(
    rf"(?:\b(?:(?:the|an?|a few|a couple of|\w+) {PERIOD}s? (?:before|of) {DATE}|(?:back )?(?:on|in|around|since|as of)"
    rf" (?:{DATE}|{MONTH}|{WEEKDAY})|(?:since |earlier |as of )?(?:(?:last|this) {PERIOD}|yesterday|today)|"
    rf"(?:a few|a couple of|\w+) (?:{PERIOD}s?|while) ago|over the {PERIOD})\b)(?=$|,| [a-zI,;])",
    re.I,
)
ADDED = re.compile(
    r"\b(?:also|too(?=$|[,.!])|as well|additionally|in addition|on the side|sometimes|occasionally|another|"
    r"a second|alongside|besides|one of)\b"
)
PLURAL = re.compile(r"\bwe\b|\band others\b")
MOVING = re.compile(r"\b(?:moved?|relocat\w+|settled|unpack\w+)\b")
WORKING = re.compile(r"\b(?:jobs?|careers?|employers?|compan(?:y|ies)|role|full.time|professional\w*|for a living)\b")
BYGONE = re.compile(
    r"\b(?:when \w+(?: \w+)? (?:was|were)|as a (?:kid|child|teen\w*)|back then|originally|at first|"
    r"first (?:job|car|home|flat|apartment|phone))\b"
)
AHEAD = re.compile(rf"\b(?:almost|nearly(?! \d)|(?<!starting )(?<!effective )(?<!from )next {PERIOD}(?<!day))\b", re.I)
EMPTY = re.compile(
    r"\b(?:from now on|from here on|going forward|as of now|these days|right now|at the moment|at present|any more|"
    r"starting today|as well|"
    r"by the way|in fact|of course|after all|at all|for good|for the record|in addition|on the side)\b",
    re.I,
)
ADVERBS = listed(
    "now nowadays currently presently just recently finally still always usually normally generally typically mostly "
    "mainly really actually also only officially already lately again anymore instead too please definitely totally "
    "absolutely completely fully successfully eventually sometimes occasionally often then additionally henceforth "
    "strongly much exclusively permanently honestly btw fyi though"
)
CONTRACTIONS = {
    "can't": "can not", "won't": "will not", "let's": "please", "n't": " not", "'m": " am", "'re": " are",
    "'ve": " have", "'ll": " will", "'d": " would",
}  # fmt: skip
CONTRACTION = re.compile(r"\b(?:can't|won't|let's)\b|(?<=\w)(?:n't|'m|'re|'ve|'ll|'d)\b", re.I)
IT_IS = re.compile(r"\b(it|he|she|that|there)'s\b", re.I)
# "The nanny's coming on Friday", but not "Luigi's on Main Street is shut".
CONTRACTED_IS = re.compile(
    r"(^(?![Ll]et'|[Ww]h)\w+|(?:\b[Tt]he|\b[Mm]y|\b[Oo]ur)(?: [a-z]+){1,2})'s (?!.*\b(?:is|are|was|has)\b)"
    r"(?=(?:on|at|in|now|going|coming|moving|due|down|up)\b|\S+ now\W*$)"
)
ASIDE = re.compile(r" \([^()]*\)")
TOKEN = re.compile(r'`[^`]+`|"[^"]+"|“[^”]+”|[^\s,;]+(?:,\d{3}[^\s,;]*)*|[,;]')
ABBREVIATION = re.compile(r"(?:\w\.)+|(?:\w+\.){2,}|(?:Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr|Inc|Ltd|Co|Corp|Mt|No|vs)\.")
# A title as the subject of a passive, whose own words must not be parsed: "All I Want was written by…".
TITLE = re.compile(
    r"(?!(?:My|Our|The|His|Her|Their) )[A-Z][^\s,]*"
    r"(?: (?:(?:of|the|a|to|in|on|for|and|as|with) ){0,2}[A-Z\d][^\s,]*){0,9}"
    r"(?<!\bI)(?= (?:is|was) [a-z]+(?:ed|en) )"
)
REQUEST = re.compile(
    r"\b(?:I (?:wants?|would like|needs?|asked|told|prefers?) (?:you|the (?:assistant|agent))( not| never)? to|"
    r"[Yy]ou (?:should|must|can)( not| never)?)\b"
)


@dataclass(frozen=True, slots=True)
class Cues:
    changed: bool = False  # "now", "instead"
    added: bool = False  # "also", "too"
    passing: bool = False  # "this week", "for now"
    bygone: bool = False  # "as a child"
    plural: bool = False  # said as "we"
    moving: bool = False  # it speaks of moving house
    working: bool = False  # it speaks of a job


def uncontracted(text: str) -> str:
    return CONTRACTED_IS.sub(r"\1 is ", text)


def cues_of(text: str) -> Cues:
    found = (ADDED, PASSING, BYGONE, PLURAL, MOVING, WORKING)
    return Cues(announces_change(text), *(bool(pattern.search(text.lower())) for pattern in found))


def is_statement(text: str) -> bool:
    """Whether it is short enough to be one, and neither asks, reports, hedges nor tells of what is yet to come."""
    unsure = HEDGE.search(text) or AHEAD.search(text)
    return len(text) <= LONGEST and "?" not in text[-3:] and " said: " not in text and not unsure


def tokens(text: str, speaker: str) -> list[str]:
    """Words and punctuation, with `'s` apart. The speaker is "I" and "my", whatever the sentence calls them."""
    if title := TITLE.match(text):
        return [title[0], *tokens(text[title.end() + 1 :], speaker)]
    plain = ASIDE.sub("", text.replace("’", "'")).replace("—", " ; ").replace(" – ", " ; ").replace(" - ", " ; ")
    plain = CONTRACTION.sub(lambda match: CONTRACTIONS[match[0].lower()], IT_IS.sub(r"\1 is", plain))
    plain = _first_person(EMPTY.sub("", plain), speaker)
    plain = re.sub(r"\b(?:[Ii]nstead of|rather than)\b", "instead-of", re.sub(r"\b[Nn]o longer\b", "not", plain))
    plain = uncontracted(plain).replace("I wants to be called", "I am called")  # as the chat distiller words a wish
    plain = REQUEST.sub(lambda match: "do not" if match[1] or match[2] else "do", plain)
    found = [part for token in TOKEN.findall(plain.rstrip(" .!")) for part in _parts(token)]
    for at, word in enumerate(found):
        if (at == 0 or found[at - 1] == ";") and _opens(word, found[at + 1 : at + 3]):
            found[at] = word.lower()
    return [word for word in found if word not in ADVERBS]


def _first_person(text: str, speaker: str) -> str:
    def person(match: re.Match[str]) -> str:
        after = match["next"] or ""
        if match["owns"]:
            return "my"
        # "The user table" and "Ana Silva" are not the speaker.
        subject = (
            not after
            or after in ADVERBS | MODALS | UNCHANGING | {"and", "no", "never"}
            or form_of(after) in ("third", "past")
        )
        return "I" if subject or match["others"] else match[0]

    name = "" if speaker == "user" else f"|{re.escape(speaker)}"
    text = re.sub(
        rf"(?:\b[Tt]he user|^User{name})\b(?:(?P<owns>'s)|(?P<others> and others))?(?=(?: (?P<next>\w+))?)",
        person,
        text,
    )
    text = re.sub(r"\bour\b|(?<!\w )\b(?:Our|My)\b", "my", re.sub(r"\b(?:[Ww]e\b(?= )|i(?= [a-z]))", "I", text))
    if text.startswith(("I ", "my ")):
        text = re.sub(r"\btheir\b", "my", text)  # a distiller's "their" is the speaker's
    return re.sub(r"\b(?:I and my \w+|my \w+ and I)\b", "I", text)


def _parts(token: str) -> list[str]:
    if token[0] in '`"“' or len(token) == 1:
        return [token if token not in ".!:" else ";"]
    if token[-1] in ".!:" and not ABBREVIATION.fullmatch(token):
        return [*_parts(token.rstrip(".!:") or ";"), ";"]
    if token.endswith(("'s", "s'")) and len(token) > 2:
        return [token[:-2] if token.endswith("'s") else token[:-1], "'s"]
    return [token]


def _opens(word: str, following: list[str]) -> bool:
    """Whether a capital is there only because a sentence starts."""
    low = word.lower()
    if not word.istitle() or word == "I":
        return False
    if low in ADVERBS or low in FUNCTION:
        return True
    after = next((other for other in following if other not in ADVERBS), ";")
    if low.endswith("s") and (after in ("are", "were") or form_of(after) == "base"):
        return is_known(low)
    if low.endswith("ed") and form_of(low) == "past" and not {"is", "was", "has", "'s", "are"} & set(following):
        return form_of(following[-1] if following else "") not in ("third", "past") and low not in ("united", "ted")
    names = is_name(after) or after == "'s" or form_of(after) in ("third", "past")
    titled = after == "of" and bool(following[1:]) and is_name(following[1])
    return is_known(low) and not names and not titled
