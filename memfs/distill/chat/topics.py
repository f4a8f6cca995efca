"""A remark's kind, whether it is stated as lasting, and the subject that it is filed under."""

import re
from collections import Counter

from memfs.distill.chat import words as w
from memfs.distill.chat.remarks import Remark

ABOUT, OTHER = "About", "Other"
BE = r"(?:'m|'re| am| are)"
HAVE = r"(?:(?:'ve| have) got| have)"
PREFERENCE = re.compile(
    r"(?:i|we) (?:do |don't |do not )?(?:like|love|enjoy|prefer|hate|dislike|adore|detest|avoid|can't stand"
    r"|cannot stand)\b"
    rf"|(?:i|we){BE} (?:not )?(?:into|(?:an? )?(?:\w+ ){{0,3}}fan\b|passionate about|obsessed with|keen on|fond of)"
    r"|(?:i|we)(?:'ve| have) (?:loved|liked|enjoyed)|(?:my|our) (?:\w+ )?(?:favou?rite|fave?|preferred|go-to)\b"
)
PLAN = re.compile(
    rf"(?:i|we)(?:{BE}| was|'ve been| have been) (?:planning|going to|gonna|thinking|considering|hoping|about to"
    rf"|looking|aiming)"
    r"|(?:i|we)(?:'ll|'d| will| would| might| may| should| plan| want| wanna| hope| intend| need| have to| gotta"
    r"| think| can't wait)\b"
    r"|(?:my|our) (?:\w+ ){0,2}(?:goal|plan|dream|aim)s? (?:is|are)"
)
IDENTITY = re.compile(
    rf"(?:i|we)(?:{BE} (?:from|based|called|named|married|single|divorced|engaged|retired|\d+\b|living in)"
    r"| (?:live|come from|grew up|was born|speak|moved to|relocated to|go by|turned \d+)\b)"
    r"|my (?:\w+ )?(?:name|birthday|pronouns|age|time ?zone|number|email|e-mail|address|language|nationality)\b"
)
STATE = re.compile(
    rf"(?:i|we)(?:{BE} (?:not )?(?:an? (?!bit|little|lot)|the |allergic|intolerant|lactose|gluten|vegan|vegetarian"
    rf"|pescatarian"
    r"|diabetic|pregnant|deaf|blind|colou?r-?blind|dyslexic|autistic|celiac|coeliac|asthmatic|sober|left-handed"
    r"|fluent|gay|trans"
    r"|self-employed|unemployed|studying|learning|majoring|working (?:at|as|for))"
    r"| (?:don't |do not |can't |cannot )?(?:work|own|rent|drive|study|teach|use|eat|drink|smoke|play|run|manage"
    r"|volunteer"
    r"|suffer|wear|take|practi[cs]e|collect|commute|follow|keep|code|write|lead|attend|support)\b"
    r"|(?:'ve| have) been (?:working (?:at|as|for)|living|married|diagnosed)| was diagnosed"
    r"| (?:started|got|accepted|landed) (?:a new job|a job|work(?:ing)? (?:at|as|for))| graduated"
    r"| got (?:married|engaged))"
)
OWNS = re.compile(rf"(?:i|we){HAVE} (?!to\b|been\b)")
HABIT = w.listed("always usually never every daily weekly typically normally regularly often")
PASSING = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|right now|at the moment|for now|coming up|upcoming|soon"
    r"|(?:this|next|last) (?:morning|afternoon|evening|night|week|weekend|month|\w+day))\b"
)
ROLES = w.listed("manager boss doctor dentist therapist landlord employer job role title team company car commute")
BEINGS = ("Family and friends", "Pets")


def plain(remark: Remark) -> str:
    """The main clause without its adverbs, which the patterns here need not know."""
    return " ".join(word for word in remark.main if word == "not" or not w.is_adverb(word))


def kind_of(remark: Remark) -> str:
    main = plain(remark)
    if not remark.subject:
        return "profile" if re.match(r"(?:\S+ ){1,3}is (?:my|our) ", main) and remark.names else "fact"
    if PREFERENCE.match(main):
        return "preference"
    if PLAN.match(main):
        return "plan"
    if IDENTITY.match(main) or STATE.match(main) or _owns(main) or _describes_own(remark):
        return "profile"
    verb = next(iter(main.split()[1:]), "")
    if remark.subject in ("i", "we") and HABIT & set(remark.words) and "VB" in w.verb_forms(verb) and verb != "have":
        return "profile" if "'" not in main.split()[0] else "fact"
    if re.match(rf"(?:i|we){BE} ", main):
        return "fact"
    past = any("VBD" in w.verb_forms(word) for word in main.split()[1 : 3 if remark.subject in ("i", "we") else 6])
    return "event" if past else "fact"


def is_lasting(remark: Remark, kind: str) -> bool:
    changed = re.search(r"\b(?:moved|relocated|job|diagnosed|married|engaged|turned|graduated)\b", plain(remark))
    return kind in ("profile", "preference") and (bool(changed) or not PASSING.search(" ".join(remark.words)))


def subjects(word: str) -> list[str]:
    return [name for name in w.vocabulary() if name[0].isupper() and w.among(word, name)]


def subject_heading(remark: Remark) -> str:
    """Work, Health, Travel…"""
    if IDENTITY.match(plain(remark)):
        return ABOUT
    votes: Counter[str] = Counter()
    for at, word in enumerate(remark.words):
        before = remark.words[max(0, at - 2) : at]
        for name in subjects(word):
            # Company says little about what was done, and "work on" is not employment.
            aside = "with" in before or (w.among(word, "Work") and remark.words[at + 1 : at + 2] in (("on",), ("out",)))
            votes[name] += 1 if aside else 4 if name in ("Health", "Pets") else 3
    order = list(w.vocabulary())
    if not votes:
        return ABOUT if STATE.match(plain(remark)) and re.match(rf"i{BE}", plain(remark)) else OTHER
    return max(votes, key=lambda name: (votes[name], -order.index(name)))


def _owns(main: str) -> bool:
    """ "I have two kids" and "I have asthma", but not "I have a meeting"."""
    having = OWNS.match(main)
    rest = main[having.end() :].split()[:5] if having else []
    if not rest or "VBN" in w.verb_forms(rest[0]) or {"appointment", "headache", "cough", "fever", "flu"} & set(rest):
        return False
    return any(w.among(word, name) for word in rest for name in (*BEINGS, "Health")) or "degree" in rest


def _describes_own(remark: Remark) -> bool:
    """ "My sister lives in Madrid", "my manager is Priya"."""
    if remark.subject not in ("my", "our"):
        return False
    head = remark.main[1:4]
    if not any(word in ROLES or any(w.among(word, name) for name in BEINGS) for word in head):
        return False
    verb = re.search(r" (?:is|are|lives?|works?|has) (\S+)", " ".join(remark.main[:8]))
    if not verb or w.verb_forms(verb[1]) & {"VBG"} or verb[1] == "been":
        return False
    return (
        bool(remark.names)
        or any(word[0].isdigit() or w.among(word, "Health") for word in remark.main)
        or verb[1] == "a"
    )
