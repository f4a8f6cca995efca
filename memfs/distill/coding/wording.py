"""What a sentence's wording shows: whether it can be read alone, and how much it says.

The cues are those of English and of programming at large, never of one project or toolchain.
"""

import re
from itertools import pairwise

from memfs.distill.coding.prose import masked
from memfs.english.lexicon import is_finite, is_known, verb_forms
from memfs.english.words import AUXILIARIES, DETERMINERS, FUNCTION, listed, words_of


def cue(alternatives: str) -> re.Pattern[str]:
    """Any of these as whole words, in either case."""
    return re.compile(rf"\b(?:{alternatives})(?!\w)", re.I)


def opening(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{alternatives})(?!\w)", re.I)


NAME = re.compile(r"`[^`]+`|(?<![\w./-])(?:[\w.-]*\w[_/.]\w[\w./-]*\w|[A-Za-z][a-z]+[A-Z]\w+|--\w[\w-]+)")
SOURCE_FILE = re.compile(r"\w[\w./-]*\.(?!json|ya?ml|toml|env|ini|conf|lock)[a-z]{1,5}")
# What someone who uses or runs the software meets: commands, flags, settings, files. These outlast function names.
SURFACE = re.compile(r"^[a-z][\w-]+ [a-z-]|^--|^[.~/]|^[A-Z]+_[A-Z_]+|^[\w-]+[/@][\w<]|\.(?:json|ya?ml|toml)$")
LIST_MARK = re.compile(r"[;:] | – ")
BRACKETS = re.compile(r" \([^()]{1,200}\)")
ONLY_LOOKED = listed(
    "analyzed based compared examined found given identified inspected left noticed read saw tested tried"
)
NOUN_ENDS = listed("for of between via vs and or")
WORD = re.compile(r"[a-z][a-z'’-]{2,}")
COMMON = listed("""
    about actually add added adding after again all already also and another any anything are aren't back
    because been before being better bit both but can can't change changed changes check code could couldn't
    current currently did didn't does doesn't doing don't done each else even every everything feel file files fine
    first fix fixed for from function get going good got had has have here how i'd i'll i'm i've instead into isn't
    issue issues it's its just keep know last let let's lets like logic look looking made make makes maybe mean
    method might more most much need needed needs new next not now off okay old one ones only other others our out
    over part please point probably problem properly question rather really right said same say second see sense
    should shouldn't simple since some somehow something sorry still stuff sure take than thanks that that's the
    their them then there there's these they thing things think this those too try two update updated use used
    uses using very want was wasn't way we're well were what when where which while who why will with without
    won't wonder wondering work working works would wouldn't yeah yes you you're your
""")

REASON = cue(
    r"because|since(?! \d| the last)|otherwise|so that|(?<=, )so|so (?:it|we|they|the|an?|you|there|no|X+)|due to|"
    r"to (?:avoid|prevent|ensure|keep|allow|preserve)|(?:avoid|prevent)(?:s|ing)|ensur(?:es|ing)|risk\w*|"
    r"which (?:means|meant)|that(?:'s| is) why|caus(?:ed|ing|es)|on purpose|by design|intentional\w*|deliberate\w*"
)
CONTRAST = cue(
    r"instead|rather than|no longer|not just|(?<=, )not|(?:and|but) not|in favou?r of|renam\w+|replac\w+|"
    r"from \S{1,40}(?: \S{1,9})? to \S+|(?:switch|migrat)\w+ (?:\S+ ){0,4}(?:to|from)"
)
RULE = cue(r"always|never|must|only|by default|defaults? to|unless|requires?|cannot|can't|do(?:es)?(?: not|n't)|every")
CONSTRAINT = cue(r"must|can't|cannot|never|requires?|won't|ha(?:s|ve) no")
LACKS = cue(r"do(?:es)?(?: not|n't)|(?:is|are)(?: not|n't)|incorrect\w*|wrong\w*|dropped|los[et]s?|miss\w+")
FAULT = cue(
    r"not|no|\w+n't|never|only|but|while|instead|without|fail\w*|wrong\w*|incorrect\w*|miss\w+|los[et]\w*|caus\w+|"
    r"br[eo]a?k\w*|stale|undefined|twice|race|ignor\w+|overwr\w+|skip\w*|because|always"
)
# An agent's verdict on work, its own or another's, says nothing about the work.
PRAISE = cue(
    r"comprehensive|clear(?:ly|er)|nice(?:ly)?|correctly|accurately|properly|useful|robust|cleaner|simpler|good|better"
)
HEDGE = cue(r"might|maybe|may|probably|likely|perhaps|possibly|seems?|appears?|could|would|i think|i guess|suspect")
# Upkeep that every change brings with it, and that nobody looks up later.
CHORE = cue(
    r"(?:sub)?tests?(?! (?:run|hang|use|need))|assert\w*|coverage|lint(?:er|ing)?(?! rule)|nolint|noqa|imports?|unused|"
    r"dead code|comments?|typos?|compil\w+|formatt\w+|docstrings?|(?:function|method) signatures?|callers?|"
    r"call sites?|usages|references|(?<!environment )variables?|parameters?|merge conflicts?|debug\w*|todos?|docs?|"
    r"document\w*|(?:sub)?sections?|redundant|simplified|readab\w+|wording|error handling|reverted|help text|"
    r"control flow|staged changes"
)
# How the work stands is true of that afternoon only.
STATUS = cue(
    r"pass(?:es|ed|ing)?(?! (?:the|a|an|it|to|as|in|through|from|X+))|succe\w+|looks? (?:good|correct|fine|right)|"
    r"(?:is|are) (?:now )?(?:clean|complete|done|ready|correct|fine|green|fixed|implemented|working|in place)|"
    r"^(?:good|great|perfect|try|looked|addressed|ran|checked|verified|confirmed|reviewed)|ready (?:to|for)|"
    r"\d+ (?:\w+ ){0,2}(?:tests?|files?|issues?|places|locations|occurrences|commits?)|should (?:now )?work|"
    r"good (?:catch|point|question|idea|call)|as expected|no (?:\w+ )?changes? (?:is |are |"
    r"were )?needed"
)
STORY = opening(
    r"(?:the )?(?:user|agent|developer) [a-z]+s|previously|before|currently|right now|looking at|based on|we|i"
)
OF_THE_MOMENT = cue(r"was|were|had|original|current(?:ly)?|should|still|already|will|resolved|fixed|worked")
TALK = cue(r"let me|let's|i(?:'ll|'m|'d| will| need| should| can| see)|me|my|our|your?|you'\w+|here|here's")
# Words that point at something outside the sentence.
POINTS_BACK = opening(
    r"(?:(?:but|and|so|now|also|then|if|when|since|because|with|for|in|without|after|before|however|previously),? )*"
    r"(?:this|that|these|those|it|its|they|them|their|both|each one|either|neither|same|such|he|she|"
    r"all (?:\d+|three|four|of|now)|the (?:other|same|first|second|third|last|latter|former|rest|two|three))|"
    r"otherwise|then|plus|or|so|which|instead|similarly|likewise|again|yes|no,|not|just|even"
)
POINTS_OUT = re.compile(
    r"\b(?i:options?|prompt|approach|steps?|scenarios?|cases?|issues?|items?|points?|lines?|phase|bug|finding) #?\d"
    r"|\b[A-Z]?[a-z]{3,} [A-E]\b(?![-+#/])|\bP[0-3]\b|(?<!\w)#\d\b"  # a numbered or lettered item
    r"|\b(?:above|below|earlier|the following|as follows|as before|this (?:branch|PR|one|case|scenario)"
    r"|(?:th[ei]se|those|both) (?:two|three|changes|cases|places|functions|methods|files)"
    r"|the same (?:fix|issue|bug|problem|pattern|change|thing))\b"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|/(?:Users|home|tmp|var/folders)/"  # a commit, or one machine's file
    r"|\[cut\]|(?i:\[?redacted)|\.\.\.(?![)\]`])|…"  # words left out
)
# "The function now…" does not say which, unless the sentence has named something first.
UNNAMED = cue(
    r"(?:the|one) (?:new |real |actual |current |original |old |existing |same )?(?:function|method|script|check|code|"
    r"message|document|comment|section|table|change|logic|file|field|flag|output|flow|implementation|one|error|"
    r"warning|test|helper|approach|result|key|pattern|command|loop|answer|issue|bug|problem|system|text|PR|"
    r"user(?= knows))s?(?! (?:of|for|that|to|where) | (?:in )?X)|th(?:is|ese|ose) (?!is|are|was)[a-z]+|(?:it|"
    r"them)(?= \(|[,.]|$)"
)
BARE_SUBJECT = re.compile(
    r"(?:Now t|T)he [a-z-]+ (?:now|is still)\b|The fix |Fixed (?:the|an?) (?:\w+ )?\w+ (?:-|in X)"
)
LOOSE_OBJECT = re.compile(r"X+ (?:[a-z']+ ){1,2}(?:it|them)\b")  # the only thing named so far is the subject
TALLY = cue(r"(?:down|up) from \d+|now ha(?:s|ve) \d+|(?:two|three|four) new")
ONE_TEST = re.compile(r"Test[A-Z_]|\btest[A-Z_]|_test\b|\.(?:test|spec)\.")


def names(text: str) -> set[str]:
    """The identifiers, commands and paths that a text mentions."""
    return {name.strip("`") for name in NAME.findall(text)}


def content(text: str) -> set[str]:
    """The words that say what a text is about, roughly stemmed."""
    return {word.removesuffix("s") for word in WORD.findall(text.lower()) if word not in COMMON}


def length(text: str) -> int:
    return len(text.split())


def balanced(text: str) -> bool:
    return text.count("`") % 2 == 0 and text.count('"') % 2 == 0 and text.count("(") == text.count(")")


def stands_alone(text: str) -> bool:
    """Whether one of the agent's statements means the same to someone who has not read the conversation."""
    grammar = masked(text)
    return (
        balanced(text)
        and not re.match(r"[A-Z][a-z]+ed (?:it|this|that|them|both|all|by|in|for|on|(?:from|to|with)(?! `))\b", text)
        and not grammar.endswith(("?", ":"))
        and not POINTS_BACK.match(grammar)
        and not POINTS_OUT.search(text)
        and not LOOSE_OBJECT.match(grammar)
        and not TALK.search(grammar)
        and not STATUS.search(grammar)
        and len(content(text)) >= 3
    )


def has_verb(text: str) -> bool:
    """`Rows are sorted` and `The job retries twice` have one; `Retries for failed rows` has not."""
    words = words_of(masked(BRACKETS.sub("", text)))
    return is_imperative(text) or any(
        word in AUXILIARIES
        or word == "now"
        or (is_finite(word) and not (word.endswith("s") and after in NOUN_ENDS))
        or (word in ("still", "always", "never") and "base" in verb_forms(after))
        for word, after in pairwise(words)
    )


def tells_a_deed(text: str) -> bool:
    """`Raised the limit…`: how an agent lists what it did."""
    first = text.partition(" ")[0].lower()
    return first.isalpha() and "past" in verb_forms(first) and first not in AUXILIARIES and first not in ONLY_LOOKED


def is_imperative(text: str) -> bool:
    first, second, *_ = [*words_of(masked(text[:60])), "", ""]
    follows = second in DETERMINERS or second in ("if", "whether") or second.endswith("ly") or second.startswith("xx")
    return follows and first not in AUXILIARIES and "base" in verb_forms(first)


def is_chore(text: str) -> bool:
    grammar = masked(text)
    # A limit on how tests or imports may be written, with its reason, is a rule and no upkeep.
    rule = CONSTRAINT.search(grammar) and REASON.search(grammar)
    return bool(ONE_TEST.search(text) or (CHORE.search(grammar) and not rule))


def names_the_surface(text: str) -> bool:
    return any(SURFACE.search(name) for name in names(text) if not SOURCE_FILE.fullmatch(name))


def leaves_unnamed(text: str) -> bool:
    """Whether it speaks of "the function" or "this file" before it has named anything that could be meant."""
    grammar = masked(text)
    vague = BARE_SUBJECT.match(grammar) or UNNAMED.search(grammar)
    return bool(vague and not names(text[: vague.start()]) and len(content(text[: vague.start()])) < 4)


def explains(text: str) -> bool:
    """Whether it gives a reason or names the alternative: what reading the code would not show."""
    grammar = masked(text)
    return bool(REASON.search(grammar) or CONTRAST.search(grammar))


def substance(text: str) -> float:
    """About -0.3 to 0.25: what a statement gains by naming things and giving reasons, and loses as routine."""
    grammar = masked(text)
    named = [name for name in names(text) if not SOURCE_FILE.fullmatch(name)]
    return (
        0.02 * bool(named)
        + 0.06 * names_the_surface(text)
        - 0.03 * max(0, sum(name.endswith(")") for name in named) - 1)
        + 0.08 * bool(REASON.search(grammar))
        + 0.05 * bool(CONTRAST.search(grammar))
        + 0.04 * bool(RULE.search(grammar))
        + 0.018 * (min(max(len(content(grammar.replace("X", " "))), 2), 8) - 6)
        - 0.18 * is_chore(text)
        - 0.2 * leaves_unnamed(text)
        - 0.04 * bool(re.search(r"\bth(?:ese|ose) ", grammar))
        - 0.15 * bool(PRAISE.search(grammar))
        - 0.1 * bool(TALLY.search(text) or ONE_TEST.search(text))
        - 0.12 * bool(HEDGE.search(grammar))
        - 0.1 * ("→" in grammar or text.count("(") - text.count("()") > 2 or "))" in grammar)
        - 0.035 * max(0, len(LIST_MARK.findall(grammar)) - 1)  # a list pressed into one line
        - 0.004 * max(0, length(text) - 35)
    )


def sentence(text: str) -> str:
    """With a capital, unless it opens with a name, and a full stop."""
    text = text.strip().rstrip(":;, ")
    first = text.split(" ", 1)[0]
    if first.islower() and is_known(first.rstrip(",")):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!", "?")) else text + "."


def lowered(text: str) -> str:
    """For the middle of a sentence. Only verbs and common words lose their capital, since others may be names."""
    first, _, rest = text.partition(" ")
    word = first.lower()
    ordinary = word in COMMON or word in FUNCTION - {"i"} or (len(word) > 3 and verb_forms(word))
    return text[0].lower() + text[1:] if ordinary and first.istitle() and not re.match(r"[A-Z][a-z]+\b", rest) else text
