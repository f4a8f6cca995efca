"""Whether a remark is worth a reader's time. Pages are choosy: a doubt keeps a fact off them."""

import re

from memfs.distill.chat import topics
from memfs.distill.chat.remarks import Remark, Setting
from memfs.distill.chat.vocabulary import among, is_concrete
from memfs.english import words as w
from memfs.english.lexicon import is_finite, lemmas
from memfs.records.facts import PAGE_WEIGHT
from memfs.text.times import MONTHS

# Weights add up over conversations. A slight fact reaches a page when it is said twice, but saying an unclear one
# again makes it no clearer.
SLIGHT, UNCLEAR = 0.35, 0.1
LONGEST_BULLET = 220
RAMBLING = 15  # words, in a sentence that turns on "but"
ENOUGH = 3  # points

# What may come before the subject: a time or a stage of life, then a companion.
LEAD_IN = re.compile(
    r"(?:(?:just|recently|lately|currently|now|nowadays|these days|usually|growing up|as a (?:kid|child|teenager)"
    r"|in my (?:free|spare) time|yesterday|today|tonight|tomorrow|(?:last|this|next|this past|every) \w+"
    r"|(?:\w+ ){1,4}(?:ago|back)"
    rf"|(?:on|in|over|since|back in) (?:the )?(?:\w+day|weekends?|\d{{4}}|{'|'.join(MONTHS).lower()})(?: \d\w*)?"
    r") ?){0,2}(?:(?:my (?:\S+ ){1,3}|\S+ )and)?"
)
# Moods, opinions and efforts pass; what was done, owned or liked stays.
MUSING = re.compile(
    r"(?:i|we)(?:'m|'re|'ve|'d| am| are| was| were| have| had| do| don't| didn't| haven't)?(?: not)?(?: been)? "
    r"(?:(?:think|thought|know|knew|felt|feel|hope|hoping|wanted|wanting|keep \w+ing|kept|believe|find|mean|meaning"
    r"|should"
    r"|could"
    r"|can|must|need|(?<!ve )(?:loved|liked|enjoyed)|used|heard|hearing|seem|noticed|remember|remembering|focusing"
    r"|sticking"
    r"|enjoying"
    r"|chasing|carrying|relying|staying|promised?|figured?|forgot|miss) "
    r"|tr(?:y|ying) (?:to|and|my) |can't (?!stand|eat|drink|have)|(?:have|had|got) to |saw how |doing my |make sure "
    r"|(?:like|love) (?:how|that|the|when) |learned (?:that|how|a lot|so) )"
)
# A moment from the middle of a story, which means little without the rest.
EPISODE = re.compile(
    r"(?:i|we) (?:(?:was|were) \w+ing|wore|managed to|had another)\b"
    r"|(?:i|we) \w+ the (?:idea|chance|hang|rest|news|results?)\b(?! to)"
    r"|(?:my|our) (?:\S+ ){1,4}(?:came|lay|sat|looked|seemed|was to) "
)
ASIDE = re.compile(
    r"^\(|, so | [-–—]|[–—;?!…]|--|\w- |\.\."
    r"|\b(?:lol|haha|thanks|said|a pic\w*|a photo|after that|the same|similar|such|so far"
    r"|the next day|something|stuff|a place|as usual|is like|would be)\b",
    re.I,
)
LOOSE_END = re.compile(
    r"\b(?:then|either|though|instead|before|since|again|more|yet|so|ones?|some|both|others?|there)$"
)
MILESTONE = w.listed("""
    adopt apply begin buy complete diagnose donate enroll finish graduate hire injure join launch lose marry move open
    pass promote publish quit receive release retire sell sign start win
""")
PURSUIT = re.compile(r"i(?:'m| am|'ve been| have been) (?:doing|taking|trying|(?!looking|thinking|getting)\w{4,}ing)\b")
IDLE = re.compile(r"(?:i|we)(?:'ll|'d| will| would| might| may| was thinking|(?:'m| am) (?:off to|interested|looking))")
EMPTY_EVENT = re.compile(r"\bha(?:d|ve) (?:\S+ ){1,4}(?:time|experience|moment|blast|day|week|weekend|setback|chat)\b")
VITAL = re.compile(rf"{topics.CONDITION}|allerg|intoleran|diabet|vegan|vegetarian|epilep")
# "The gym" needs no introduction, while "the team" and "the painting" do.
FAMILIAR = w.listed(
    "gym beach park hospital doctor dentist museum library kids family mountains guitar piano violin drums"
)


def weight(remark: Remark, setting: Setting) -> float:
    kind = topics.kind_of(remark)
    if not _is_clear(remark, kind):
        return UNCLEAR if remark.quoted or remark.leans else UNCLEAR * 1.5
    things, topical = _things(remark)
    named = bool(remark.names)
    numbered = any(word[0].isdigit() or among(word, "number") for word in remark.words)
    crowd = is_crowd(remark, setting)
    brief = setting.to_assistant and len(remark.words) <= 8 and "the" not in remark.words
    if topics.is_lasting(remark, kind) and not crowd and (brief or topical or named or numbered or things > 1):
        return _standing(remark, kind)
    points = 2 * named + 1.5 * topical + 0.5 * min(things, 3) + 0.5 * numbered + brief - 2 * crowd + _news(remark, kind)
    if points < ENOUGH:
        return SLIGHT if topical or named else UNCLEAR * 1.5
    return min(0.68, PAGE_WEIGHT + 0.04 * (points - ENOUGH))


def is_crowd(remark: Remark, setting: Setting) -> bool:
    """Who "we" are is seldom clear between people, and hardly matters to an assistant."""
    household = re.match(r"we(?:'ve got| have got| have| live| own) (?!to|been|had)", topics.plain(remark))
    return remark.subject == "we" and not setting.to_assistant and not household


def _news(remark: Remark, kind: str) -> float:
    """Points for a date, a turn in someone's life or a pursuit; against gushing and idle intentions."""
    main, words = topics.plain(remark), remark.words
    timed = remark.valid_at is not None or any(among(word, "time") or word.title() in MONTHS for word in words)
    milestone = any(lemmas(word) & MILESTONE for word in main.split()[1:3]) or kind == "profile"
    gushing = sum(among(word, "praise") or among(word, "feeling") for word in words)
    timed = timed and not re.search(r"\bfor (?:days|weeks|months|years)\b", main)
    pursuit = PURSUIT.match(main) and (remark.names or any(map(topics.subjects, main.split()[1:6])))
    points = (
        max(timed, 0.5 * ("recently" in words))
        + milestone
        + 1.5 * bool(pursuit)
        - 0.75 * gushing
        - 0.5 * (kind != "event")
    )
    # "A book that moved me" and "a friend who sails" name nothing.
    points -= not remark.names and bool(re.search(r"\ban? (?:\w+ ){1,2}(?:that|who) ", main))
    return points - 2 * bool(IDLE.match(main)) - 1.5 * bool(EMPTY_EVENT.search(main))


def _is_clear(remark: Remark, kind: str) -> bool:
    words, main = remark.words, topics.plain(remark)
    if remark.quoted or remark.leans or len(remark.text) > LONGEST_BULLET or (not remark.subject and kind == "fact"):
        return False
    if _points_away(remark) or ASIDE.search(remark.said):
        return False
    if not LEAD_IN.fullmatch(" ".join(words[: len(words) - len(remark.main)])) or LOOSE_END.search(" ".join(words)):
        return False
    if remark.subject != "we" and " and others" in remark.text:  # a "we" that was never introduced
        return False
    predicate = next((word for word in main.split()[1:] if word not in w.FUNCTION), "")
    if among(predicate, "feeling") and kind != "profile" and not re.search(r"thinking (?:of|about) \w+ing", main):
        return False
    # "I love hiking" is a taste, and "I love getting lost in a story" a sentiment.
    doing = re.match(r"i (?:love|like|enjoy) (\w+ing (?:\S+ ){1,2})\S", main)
    if doing and not remark.names and not any(map(topics.subjects, doing[1].split())) and len(words) > 6:
        return False
    if len(words) > RAMBLING and "but" in words:
        return False
    has_verb = (
        remark.subject in ("i", "we") or any(map(is_finite, remark.main[2:-1])) or "'s " in main or kind != "fact"
    )
    return has_verb and not MUSING.match(f"{main} ") and not EPISODE.match(main)


def _points_away(remark: Remark) -> bool:
    """Stricter than `leans`: any pronoun counts, but for "he" or "she" after a relative or a pet."""
    words = remark.words
    first = next((at for at, word in enumerate(words) if word in w.THIRD_SINGULAR), None)
    if first is not None and not any(among(word, topics.FAMILY) or among(word, topics.PETS) for word in words[:first]):
        return True
    return bool((w.THIRD_PLURAL | {"there", "it", "it's", "itself"}) & set(words)) or "us" in remark.said.split()


def _things(remark: Remark) -> tuple[int, bool]:
    """How many concrete things it introduces, and whether one belongs to a subject such as Work or Health."""
    things, topical, definite = 0, False, False
    for at, word in enumerate(remark.main[1:], 1):
        if word in w.FUNCTION:
            definite = word == "the"
        elif not definite or word in FAMILIAR or is_concrete(remark.main[at - 1]):
            things += is_concrete(word) and not (at == 1 and remark.subject in ("i", "we"))
            working = "work" in lemmas(word) and not topics.EMPLOYMENT.match(topics.plain(remark))
            bare = among(word, "generic") and (at < 3 or not is_concrete(remark.main[at - 1]))
            topical |= bool(topics.subjects(word)) and not working and not bare
    return things, topical


def _standing(remark: Remark, kind: str) -> float:
    """Who someone is and what could harm them come first in a persona."""
    central = topics.subject_heading(remark) in (topics.ABOUT, topics.WORK, topics.HEALTH, topics.FAMILY, topics.PETS)
    vital = topics.is_identity(remark) or VITAL.search(topics.plain(remark))
    base = 0.9 if vital else 0.78 if kind == "profile" and central else 0.7
    return base + 0.04 * bool(remark.names) - 0.005 * max(0, len(remark.words) - 10)
