"""Whether a remark is worth a reader's time. Pages are choosy: a doubt keeps a fact off them."""

import re

from memfs.distill.chat import topics
from memfs.distill.chat import words as w
from memfs.distill.chat.remarks import Remark, Setting

OFF_PAGE = 0.3
LONGEST_BULLET = 220

# What may come before the subject: a time, or a stage of life.
LEAD_IN = re.compile(
    r"(?:(?:just|recently|lately|currently|now|nowadays|these days|usually|sometimes|growing up"
    r"|as a (?:kid|child|teenager)"
    r"|in my (?:free|spare) time|yesterday|today|tonight|tomorrow|(?:last|this|next|this past|every) \w+"
    r"|(?:\w+ ){1,4}(?:ago|back)"
    r"|(?:on|in|over|since|back in) (?:the )?(?:\w+day|weekends?|\d{4}|january|february|march|april|may|june|july"
    r"|august"
    r"|september|october|november|december)(?: \d\w*)?) ?){0,2}"
)
# Moods, opinions and efforts pass; what was done, owned or liked stays.
MUSING = re.compile(
    r"(?:i|we)(?:'m|'re|'ve|'d| am| are| was| were| have| had| do| don't| didn't| haven't)?(?: not)?(?: been)? "
    r"(?:think (?!i'm going)|thought|know|knew|felt|feel|hop|wanted|wanting|tr(?:y|ying) (?:to|and|my)|keep|kept"
    r"|believ|find|mean|s[ae]id|"
    r"should|could|can |can't (?!stand|eat|drink|have)|must|need|have to|had to|gotta|got to|like (?:how|that|the)"
    r"|love (?:how|that|the|when)"
    r"|loved|liked|enjoyed|heard|noticed|remember|learned (?:that|how|a lot|so)|make sure|promise|figur|forg|miss)"
)
MILESTONE = w.listed("""
    adopt apply begin buy complete diagnose enroll finish graduate hire injure join launch lose marry move open pass
    promote publish quit receive release retire sell sign start win
""")
# "The gym" needs no introduction, while "the team" and "the painting" do.
FAMILIAR = w.listed(
    "gym beach park hospital doctor dentist museum library kids family mountains guitar piano violin drums"
)
LOOSE_END = re.compile(
    r"\b(?:then|either|though|instead|before|since|as well|again|more|yet|so|one|ones|some|both|others?)$"
)
ASIDE = re.compile(
    r" [-–—]|[–—;?!…]|--|\w- |\.\.|\b(?:lol|haha|thanks|after that|the same|similar|such|another one|so far)\b", re.I
)


def weight(remark: Remark, setting: Setting) -> float:
    """From 0.5 on, it goes on a page."""
    kind = topics.kind_of(remark)
    if not _is_clear(remark, kind):
        return OFF_PAGE - 0.1 * (remark.quoted or remark.leans)
    things, topical = _things(remark)
    named, numbered = bool(remark.names), any(word[0].isdigit() or w.among(word, "number") for word in remark.words)
    if topics.is_lasting(remark, kind) and _is_telling(remark, setting, things, topical or named or numbered):
        return _standing(remark, kind, named)
    dated = remark.valid_at is not None or any(w.among(word, "time") or word == "recently" for word in remark.words)
    milestone = any(w.lemmas(word) & MILESTONE for word in remark.main[1:4])
    points = 2 * named + 1.5 * topical + min(things, 3) * 0.5 + dated + milestone + 0.5 * numbered
    points -= 0.5 * sum(w.among(word, "praise") or w.among(word, "feeling") for word in remark.words)
    points -= (remark.subject in ("we", "our")) + {"event": 0, "plan": 0.5}.get(kind, 0.5)
    if re.match(r"(?:i|we)(?:'ll|'d| will| would| might| may| think)", topics.plain(remark)):
        points -= 2
    return min(0.7, 0.5 + 0.04 * (points - 3)) if points >= 3 else OFF_PAGE + 0.1


def _is_clear(remark: Remark, kind: str) -> bool:
    words, main = remark.words, topics.plain(remark)
    if remark.quoted or remark.leans or len(remark.text) > LONGEST_BULLET or not (remark.subject or kind == "profile"):
        return False
    if w.THIRD_PLURAL & set(words) or "us" in remark.said.split() or ASIDE.search(remark.said):
        return False
    if not LEAD_IN.fullmatch(" ".join(words[: len(words) - len(remark.main)])) or LOOSE_END.search(" ".join(words)):
        return False
    if remark.subject == "i" and " and others" in remark.text:  # a "we" that was never introduced
        return False
    predicate = next((word for word in main.split()[1:] if word not in w.FUNCTION), "")
    if w.among(predicate, "feeling") and not re.search(r"thinking (?:of|about) \w+ing", main):
        return False
    return not MUSING.match(f"{main} ") and (
        remark.subject in ("i", "we") or any(map(w.is_finite, words)) or "'s" in main
    )


def _things(remark: Remark) -> tuple[int, bool]:
    """How many concrete things it introduces, and whether one belongs to a subject such as Work or Health."""
    things, topical, definite = 0, False, False
    for at, word in enumerate(remark.main[1:], 1):
        if word in w.FUNCTION:
            definite = word == "the"
        elif not definite or word in FAMILIAR:
            verb = at == 1 and remark.subject in ("i", "we")
            things += w.is_concrete(word) and not verb
            topical |= bool(topics.subjects(word)) and not (w.lemmas(word) & {"work"} and "on" in remark.main)
    return things, topical


def _is_telling(remark: Remark, setting: Setting, things: int, anchored: bool) -> bool:
    if setting.to_assistant and len(remark.words) <= 8:
        return anchored or "the" not in remark.words
    return anchored or things > 1


def _standing(remark: Remark, kind: str, named: bool) -> float:
    """Who someone is and what could harm them come first in a persona."""
    heading, main = topics.subject_heading(remark), topics.plain(remark)
    vital = topics.IDENTITY.match(main) or re.search(
        r"allerg|intoleran|diabet|vegan|vegetarian|c(?:o)?eliac|epilep", main
    )
    base = (
        0.9 if vital else 0.78 if kind == "profile" and heading in ("About", "Work", "Health", *topics.BEINGS) else 0.7
    )
    return round(base + 0.04 * named - 0.005 * max(0, len(remark.words) - 10), 3)
