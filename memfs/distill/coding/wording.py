"""What a sentence's wording shows: whether it can be read alone, and how much it says.

The cues are those of English and of programming at large, never of one project or toolchain.
"""

import re
from itertools import pairwise

from memfs.distill.chat.words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION,
    is_finite,
    is_known,
    listed,
    verb_forms,
    words_of,
)
from memfs.distill.coding.prose import masked


def cue(alternatives: str) -> re.Pattern[str]:
    """Any of these as whole words, in either case."""
    return re.compile(rf"\b(?:{alternatives})(?!\w)", re.I)


def opening(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{alternatives})(?!\w)", re.I)


NAME = re.compile(r"`[^`]+`|(?<![\w./-])(?:[\w.-]*\w[_/.]\w[\w./-]*\w|[A-Za-z][a-z]+[A-Z]\w+|--\w[\w-]+)")
SOURCE_FILE = re.compile(r"\w[\w./-]*\.(?!json|ya?ml|toml|env|ini|conf|lock)[a-z]{1,5}")
# What someone who uses or runs the software meets: commands, flags, settings, files. These outlast function names.
SURFACE = re.compile(r"^[a-z][\w-]+ [a-z-]|^--|^[.~/]|^[A-Z]+_[A-Z_]+|^[\w-]+[/@][\w<]|\.(?:json|ya?ml|toml)$")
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
    r"because|since(?! \d| the last)|otherwise|so that|so (?:it|we|they|the|a|an|you|users?|there|no|X+)|"
    r"to (?:avoid|prevent|ensure|"
    r"keep|allow|preserve)|avoid(?:s|ing)|prevent(?:s|ing)|ensur(?:es|ing)|risk\w*|due to|which (?:means|meant)|"
    r"caus(?:ed|ing|es)|on purpose|intentional\w*|deliberate\w*"
)
CONTRAST = cue(
    r"instead|rather than|no longer|not just|(?<=, )not|in favou?r of|renam\w+|replac\w+|"
    r"from \S{1,40}(?: \S{1,9})? to \S+|"
    r"switch\w+ (?:to|from)"
)
RULE = cue(
    r"always|never|must|only|by default|defaults? to|unless|requires?|cannot|can't|do not|each|every|all|when|before"
)
PRAISE = cue(
    r"comprehensive|clearly|nicely|accurately|correctly handles|useful|robust|sufficient|is now implemented|"
    r"is working|properly|subtle|exact pattern"
)
# A tally, or what someone is about to see, is true of that afternoon only.
TALLY = cue(r"now (?:has|have|returns) (?:\d+|an empty)|(?:down|up) from \d+|will (?:now )?(?:see|find)|debug logging")
MOMENTARY = cue(r"still|correctly|helpers?|helper functions|(?:two|three|four) new|both \w+ \w+s|multiple locations")
HEDGE = cue(r"might|maybe|may|probably|likely|perhaps|possibly|seems?|appears?|could|would|i think|i guess|suspect")
# Upkeep that every change brings with it, and that nobody looks up later.
CHORE = cue(
    r"tests?|control flow|verifies|boilerplate|type definition|testing|assert\w*|coverage|lint(?:er|ing)?(?! rule)|"
    r"string literals|stubs?|nolint|noqa|imports?|"
    r"imported|unused|comments?|typos?|"
    r"compil\w+|formatt\w+|docstrings?|signatures?|callers?|call sites?|usages|(?<!environment )variables?|conflicts?"
    r"(?= (?:markers?|during|in))|debug\w*|dead code|subtests?|type ?check\w*|todos?|documentation|documents?|"
    r"documented|describes|(?:sub)?sections?|redundant|simplified|cleaner|readab\w+|wording|help text|notes?|"
    r"in the docs?|duplicate calls?|parameters?"
)
STATUS = cue(
    r"pass(?:es|ed|ing)?(?! (?:the|a|an|it|to|as|in|through|from|X+))|succe\w+|looks? (?:good|correct|fine|right)|"
    r"(?:is|are) (?:now )?(?:clean|complete|done|ready|correct|fine|green|fixed|in place)|ready (?:to|for)|"
    r"^try|another try|^(?:good|great|perfect|looked|launched|addressed|ran|checked|verified|confirmed|reviewed)|"
    r"should (?:now )?work|\d+ (?:new |more )?(?:\w+ )?(?:tests?|files?|issues?|places|"
    r"locations|occurrences|commits?|findings)|"
    r"good (?:catch|point|question|idea|call)|as expected|no (?:\w+ )?changes? (?:is |are |were )?needed"
)
TALK = cue(
    r"let me|let's|i'll|i will|i need|i should|i can|i see|i'm|i'd|me|my|you|your|you're|you'll|you've|here|here's"
)
# Words that point at something outside the sentence.
POINTS_BACK = opening(
    r"(?:(?:but|and|so|now|also|then|if|when|since|because|with|for|in|without|after|before|however),? )*"
    r"(?:this|that|these|those|it|its|they|them|their|both(?! [a-z]+s now)|each one|either|neither|same|such|he|"
    r"she|all (?:\d+|"
    r"three|four|"
    r"of)|the (?:other|same|first|second|third|last|latter|former|rest|two|three))|otherwise|then|plus|or|which|"
    r"instead|similarly|likewise|again|yes|no,|not|just|even"
)
POINTS_OUT = re.compile(
    r"\b(?:[Oo]ptions?|[Aa]pproach|[Ss]teps?|[Ss]cenarios?|[Cc]ases?|[Ii]ssues?|[Ii]tems?|[Pp]oints?|[Ll]ines?|"
    r"[Pp]hase|"
    r"[Cc]ritical|[Bb]ug|[Ff]inding|[Ss]ession|[Pp]rompt) #?(?:\d|[A-E]\b)|\b[A-Z]?[a-z]{3,} [A-D]\b(?![-+#/])|"
    r"\bP[0-3]\b|(?<!\w)#\d\b"
    r"|\b(?:above|below|earlier|the following|as follows|as before|aforementioned|this (?:branch|PR|one|case|scenario)|"
    r"(?:th[ei]se|those|both) (?:two|three|changes|cases|places|functions|methods|files)|the same (?:fix|issue|bug|"
    r"problem|pattern|change|thing))\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|/(?:Users|home|tmp|var/folders)/"
    r"|\[cut\]|\[redacted|REDACTED|\.\.\.(?![)\]`])|…"
)
# "The function now…" does not say which.
UNNAMED = opening(
    r"(?:now,? |since \w+ is \w+, )?(?:the|this) (?:new |current |original |old |existing )?(?:fix(?= now)|"
    r"function|method|"
    r"script|check|code|message|"
    r"document|docs?|caveat|comment|section|table|diagram|lock|change|logic|file|field|output|simplification|flow|"
    r"implementation|one|error|warning|test|helper|approach|result|key|only|pattern|command|PR|token|loop|"
    r"timeline|backup|answer|issue)s?(?! (?:of|for|that|to) | (?:in |is now )?X)"
)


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
        and not re.match(r"(?:All|Both) now\b|So\b|[A-Z][a-z]+ed (?:by|in|for|on) ", text)
        and not grammar.endswith(("?", ":"))
        and not POINTS_BACK.match(grammar)
        and not POINTS_OUT.search(text)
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
        or (word in ("still", "always", "never") and "VB" in verb_forms(after))
        for word, after in pairwise(words)
    )


def tells_a_deed(text: str) -> bool:
    """`Raised the limit…`: how an agent lists what it did."""
    first = text.partition(" ")[0].lower()
    return "VBD" in verb_forms(first) and first not in AUXILIARIES and first not in ONLY_LOOKED


def is_imperative(text: str) -> bool:
    first, second, *_ = [*words_of(masked(text[:60])), "", ""]
    follows = second in DETERMINERS or second.endswith("ly") or second.startswith("xx")
    return follows and first not in AUXILIARIES and "VB" in verb_forms(first)


def is_chore(text: str) -> bool:
    return bool(CHORE.search(masked(text)) or re.search(r"Test[A-Z_]|\btest[A-Z_]|_test\b|\.(?:test|spec)\.", text))


def names_the_surface(text: str) -> bool:
    return any(SURFACE.search(name) for name in names(text) if not SOURCE_FILE.fullmatch(name))


def substance(text: str) -> float:
    """About -0.3 to 0.25: what a statement gains by naming things and giving reasons, and loses as routine."""
    grammar = masked(text)
    named = [name for name in names(text) if not SOURCE_FILE.fullmatch(name)]
    return (
        0.03 * bool(named)
        + 0.05 * names_the_surface(text)
        - 0.03 * max(0, sum(name.endswith(")") for name in named) - 1)
        + 0.06 * bool(REASON.search(grammar))
        + 0.04 * bool(CONTRAST.search(grammar))
        + 0.04 * bool(RULE.search(grammar))
        + 0.018 * (min(max(len(content(grammar.replace("X", " "))), 3), 9) - 6)
        - 0.15 * is_chore(text)
        - 0.2 * bool(UNNAMED.match(grammar))
        - 0.12 * bool(PRAISE.search(grammar))
        - 0.15 * bool(TALLY.search(grammar))
        - 0.05 * bool(MOMENTARY.search(grammar))
        - 0.12 * bool(HEDGE.search(grammar))
        - 0.08 * (text.count("→") > 1 or text.count("(") - text.count("()") > 2 or "))" in grammar)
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
