"""A remark's kind, whether it is stated as lasting, and the subject that it is filed under."""

import re
from collections import Counter

from memfs.distill.chat.remarks import Remark
from memfs.distill.chat.vocabulary import among, vocabulary
from memfs.english import words as w
from memfs.english.cues import PASSING
from memfs.english.lexicon import is_adverb, verb_forms

ABOUT, HOME, OTHER = "About", "Home", "Other"
FAMILY, PETS, HEALTH, WORK = "Family and friends", "Pets", "Health", "Work"

# These patterns read a main clause in lower case, without its adverbs.
BE = r"(?:'m|'re| am| are)"
HAVE = r"(?:'ve| have)"
PREFERENCE = re.compile(
    r"(?:i|we) (?:do |don't |do not )?(?:like|love|enjoy|prefer|hate|dislike|adore|detest|avoid|can(?:'t|not) stand)\b"
    rf"|(?:i|we){BE} (?:not )?(?:into|(?:an? )?(?:\w+ ){{0,3}}fan\b|passionate about|obsessed with|keen on|fond of)"
    rf"|(?:i|we){HAVE} (?:loved|liked|enjoyed|been into|been passionate about)"
    r"|(?:my|our) (?:\S+ )?(?:favou?rite|fave?|preferred|go-to)\b"
)
PLAN = re.compile(
    rf"(?:i|we)(?:{BE}| was|{HAVE} been) (?:planning|going to|thinking|considering|hoping|about to|looking|aiming)"
    r"|(?:i|we)(?:'ll|'d| will| would| might| may| should| plan| want| hope| intend| need| have to| can't wait)\b"
    r"|(?:i|we) think (?:i|we)(?:'ll| will|'m going to)|(?:my|our) (?:\w+ ){0,2}(?:goal|plan|dream|aim)s? (?:is|are)"
)
IDENTITY = re.compile(
    rf"(?:i|we)(?:{BE} (?:from|based|called|named|(?:not )?married|single|divorced|engaged|retired|living in"
    r"|\d\d?(?:$| years? old|-year-old| and))"
    rf"|{HAVE} (?:been living|lived) in| (?:don't )?(?:live|come from|grew up|was born|speak|go by|turned \d+)\b"
    r"| (?:have |'ve )?(?:moved|relocated) (?:to|from)\b)"
    r"|my (?:(?:full|first|last|new|phone|home|native|mobile) ){0,2}"
    r"(?:name|birthday|pronouns|age|time ?zone|number|e-?mail|address|language|nationality)(?: address)?(?:'s| is| are)"
)
EMPLOYMENT = re.compile(
    rf"(?:i|we)(?:(?: don't)? work(?:$| (?!on|out|well|hard|together))|(?:{BE}|{HAVE} been) working (?:at|as|for)\b"
    rf"|{BE} (?:self-employed|unemployed)"
    rf"|(?:{HAVE})? (?:started|got|accepted|landed) (?:a (?:new )?job|work(?:ing)? (?:at|as|for))"
    r"| (?:own|run) an? (?:\w+ ){0,2}(?:business|company|studio|shop|agency|firm|startup|bakery|restaurant|cafe|farm))"
)
CONDITION = (
    r"allergic|intolerant|diabetic|vegan|vegetarian|pregnant|deaf|blind|colou?r-?blind|dyslexic|autistic|co?eliac"
    r"|asthmatic"
)
STATE = re.compile(
    rf"(?:i|we)(?:{BE} (?:not )?(?:an? (?!bit|little|lot)|the (?:\w+ ){{1,3}}(?:of|at) "
    rf"|(?:\w+[ -]){{0,2}}(?:{CONDITION})"
    r"|pescatarian|(?:gluten|dairy)[ -]free|sober|(?:left|right)-handed|fluent|gay|trans|studying|majoring"
    r"|(?:afraid|scared|terrified) of (?!\w+ing))"
    r"| (?:don't |do not |can't |cannot )?(?:own|rent|drive|wake|weigh|study|teach|use|eat|drink|smoke|play|run"
    r"|manage|volunteer"
    r"|suffer|wear|take|practi[cs]e|collect|commute|follow|code|write|lead|attend|support)\b"
    r"| (?:can't|cannot) (?:have|tolerate|digest|hear|swim)| keep (?:kosher|halal|bees|chickens)"
    r"| (?:don't )?have an? car\b"
    rf"|{HAVE} been (?:married|diagnosed)| was diagnosed| (?:graduated (?:from|with)|majored|got (?:married|engaged)))"
)
OWNS = re.compile(rf"(?:i|we)(?:{HAVE} got| have| don't have) (?!to\b|been\b)")
LONG_HELD = re.compile(
    r"i(?:'ve| have) (?:been \w+ing|been an?|played|had) .{0,60}\b(?:for (?:\S+ ){0,2}years"
    r"|since (?:i was|childhood|\d{4}))"
)
HABIT = w.listed("always usually never every daily weekly typically normally regularly often")
NEAR = re.compile(r"\b(?:yesterday|right now|at the moment|soon|lately|(?:next|last) \w+)\b", re.I)
TURNING = re.compile(r"\b(?:moved|relocated|job|diagnosed|married|engaged|turned|graduated|started|birthday)\b")
ROLES = w.listed("manager boss doctor dentist therapist landlord employer job role title company car commute")
FLEETING = w.listed("appointment headache cough fever flu cold meeting call interview exam flight trip party deadline")
VOTES = {HEALTH: 3, PETS: 5, FAMILY: 2}


def plain(remark: Remark) -> str:
    """The main clause without its adverbs, which the patterns here need not know."""
    return " ".join(word for word in remark.main if word == "not" or not is_adverb(word))


def kind_of(remark: Remark) -> str:
    main = plain(remark)
    if not remark.subject:
        owned = re.match(r"(?:\S+ ){1,4}is (?:my|our) (favou?rite)?", main)
        if not owned or remark.leans:
            return "fact"
        return "preference" if owned[1] else "profile" if remark.names else "fact"
    if PREFERENCE.match(main) or remark.main[:2] in (("i'd", "rather"), ("i'd", "prefer")):
        return "preference"
    if PLAN.match(main):
        return "plan"
    if is_identity(remark) or _describes(main) or _has_or_does(remark) or _describes_own(remark):
        return "profile"
    verbs = main.split()[1 : 3 if remark.subject in ("i", "we") else 6]
    past = any("past" in verb_forms(word) for word in verbs) and not re.match(rf"(?:i|we)(?:{BE}|{HAVE} been) ", main)
    return "event" if past else "fact"


def is_lasting(remark: Remark, kind: str) -> bool:
    main = plain(remark)
    if kind not in ("profile", "preference") or re.match(r"(?:my|our) (?:\S+ ){1,4}(?:was|were) |i'd ", main):
        return False
    return bool(TURNING.search(main)) or not is_passing(remark)


def is_passing(remark: Remark) -> bool:
    return bool(PASSING.search(remark.said) or NEAR.search(remark.said))


def is_identity(remark: Remark) -> bool:
    """A name, an age, a home, a language: "I'm Dutch", "I live in Oslo"."""
    named = remark.names and re.match(
        rf"I(?:['’]m| am) {re.escape(remark.names[0])}(?: \w+)?(?:$|,| from| and)", remark.said, re.I
    )
    moved_on = re.search(r"\bmoved (?:to|from) (?:the|a|my|\w+ing)\b", plain(remark)) and not remark.names
    return bool(named or (IDENTITY.match(plain(remark)) and not moved_on))


def is_guessed(remark: Remark) -> bool:
    """Whether it would describe the speaker if it were not hedged: "I think I'm allergic to nuts"."""
    firm, hedges = re.subn(r"^i (?:think|guess|believe|suspect) (?:that )?", "", plain(remark))
    firm, modals = re.subn(r"^i (?:might|may) (be|have) ", lambda m: "i'm " if m[1] == "be" else "i have ", firm)
    return bool(hedges + modals and not remark.leans and _describes(firm))


def subjects(word: str) -> list[str]:
    if re.fullmatch(r"\d+mg", word):
        return [HEALTH]
    return [name for name in vocabulary() if name[0].isupper() and among(word, name)]


def subject_heading(remark: Remark) -> str:
    """Work, Health, Travel…"""
    main = plain(remark)
    if is_identity(remark):
        return HOME if re.match(r"(?:\S+ ){1,3}(?:live|living|lived|based|moved|relocated)\b", main) else ABOUT
    if remark.names and re.match(r"i(?:'m| am|'ve been| have been) (?:learning|studying) ", main):
        return "Education"
    if EMPLOYMENT.match(main) or re.search(r"\b(?:laid off|got fired|made redundant)\b", main):
        return WORK
    votes: Counter[str] = Counter()
    for at, word in enumerate(remark.words):
        # Company says little about what was done, and "work on" is not employment.
        working = among(word, WORK) and remark.words[at + 1 : at + 2] in (("on",), ("out",))
        aside = working or "with" in remark.words[max(0, at - 2) : at] or among(word, "loose")
        owned = remark.subject in ("my", "our") and word in remark.main[1:3]
        for name in subjects(word) if not working else ():
            votes[name] += 8 if owned else 1 if aside else VOTES.get(name, 3)
    if not votes:
        return ABOUT if STATE.match(main) and re.match(rf"i{BE}", main) else OTHER
    order = list(vocabulary())
    return max(votes, key=lambda name: (votes[name], -order.index(name)))


def _describes(main: str) -> bool:
    if IDENTITY.match(main) and " moved " not in main:
        return True
    owned = _owned(main)
    dear = any(among(word, name) for word in owned for name in (FAMILY, PETS, HEALTH)) or "degree" in owned
    return dear or bool(STATE.match(main) or EMPLOYMENT.match(main))


def _owned(main: str) -> list[str]:
    """The start of what follows "I have", unless that is a verb or will be over soon."""
    having = OWNS.match(main)
    rest = main[having.end() :].split()[:5] if having else []
    return [] if not rest or "participle" in verb_forms(rest[0]) or FLEETING & set(rest) else rest


def _has_or_does(remark: Remark) -> bool:
    """A thing with a name, a habit, a schooling, or the second half of "I sold the van and now drive a Leaf"."""
    main, words = plain(remark), set(remark.words)
    owned = _owned(main)
    if remark.names and (
        w.fold(remark.names[0]) in owned[:3] or re.match(r"i(?: studied|'m learning| am learning) ", main)
    ):
        return True
    if LONG_HELD.match(main):
        return True
    _, now, rest = " ".join(remark.main).partition(" and now ")
    if now and _describes(f"i {rest}"):
        return True
    subject, verb, *_ = [*main.split(), "", ""]
    return (
        subject in ("i", "we")
        and bool(HABIT & words)
        and verb_forms(verb) >= {"base"}
        and verb not in w.FUNCTION - {"do"}
    )


def _describes_own(remark: Remark) -> bool:
    """Such as "my sister lives in Madrid" or "my manager is Priya"."""
    head = remark.main[1:4] if remark.subject in ("my", "our") else ()
    if not any(word in ROLES or among(word, FAMILY) or among(word, PETS) for word in head):
        return False
    verb = re.search(r" (?:is|are|lives?|works?|has|runs|owns|teaches|studies) (\S+)", " ".join(remark.main[:8]))
    if (
        not verb
        or {"says", "said", "thinks", "told"} & set(remark.main)
        or "gerund" in verb_forms(verb[1])
        or verb[1] == "been"
    ):
        return False
    telling = any(word[0].isdigit() or among(word, HEALTH) for word in remark.main)
    praised = any(among(word, "praise") for word in remark.main)
    return not praised and (
        bool(remark.names) or telling or verb[1] in ("a", "an", "in", "with", "vegan", "vegetarian")
    )
