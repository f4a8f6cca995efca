"""A sentence's statements: without greetings and questions, and cut where the speaker starts afresh."""

import re
from collections.abc import Iterator

from memfs.distill.chat.stance import is_order, is_sentence
from memfs.distill.chat.vocabulary import among, is_specific, vocabulary
from memfs.english import words as w
from memfs.english.lexicon import classes, is_adverb, is_finite, verb_forms
from memfs.english.sentences import Range, enclosed

LONGEST_SENTENCE = 700

SUBJECT = r"(?:I|i|[Ii]m|[Ww]e|[Mm]y|[Oo]ur|[Ii]t|[Tt]hey|[Hh]e|[Ss]he|[Yy]ou|that['’]s|that was|this is)\b"
ASKING = (
    r"(?:(?:can|could|would|will|do|did|have|are|should) (?:you|I|we)|(?:is|are) (?:there|it|that|the)|please"
    r"|(?:what|how|which|where|who|why)(?:['’]?s| (?:\w+ ){0,2}(?:is|are|do|does|should|can|would|about))"
    r"|any (?:\w+ )?(?:tips|ideas|advice|suggestions|thoughts|recommendations)|was wondering|wanted to ask)\b"
)
JOINT = re.compile(
    r"(?P<dash> [-–—]{1,2} ?|(?<=\w)(?:[–—]|--|- ) ?(?!\d)|; |\.\.\.? ?|…)"
    rf"|(?P<asks>(?:,| and| so| but)(?: and| so| but)? (?={ASKING}))"
    r"|(?P<orders>,? so (?=(?:please|don['’]t|use|keep|give|make|avoid|skip|no) ))"
    rf"|(?:,? (?P<link>and|but|so|which is why)|,"
    rf"|:) (?=(?:(?:now|then|also|recently|lately|yesterday|today),? )?{SUBJECT})"
)
PREAMBLE = re.compile(
    r"(?:by the way|fyi|btw|guess what|you know|i mean|to be honest|in fact|as for me|in addition|in the meantime"
    r"|speaking of which|of course"
    r"|(?:(?:just )?an? )?(?:(?:quick|small|little|big|good|bad|some|life) )?"
    r"(?:heads[ -]up|update|news|correction)(?=[,:])"
    r"|(?:it )?turns out(?: that)?|scratch that|change of plans?(?=[,:])|my (?:mistake|bad)(?=[,:])"
    r"|for (?:context|reference|the record)"
    r"|just so you know|(?:for )?your information|speaking of [^,.]{1,40},|on (?:another|a different|a side) note"
    r"|(?:please )?(?:remember|note|keep in mind|bear in mind|don['’]t forget)(?: that|:|,|(?= (?:i|my|we|our)\b))"
    r"|(?:i )?(?:just )?(?:wanted|want|forgot|have) to (?:let you know|tell you|mention|share|say|admit)(?: that"
    r"|(?=,| i\b))"
    r"|(?:i['’]m (?:so )?(?:glad|happy)|i (?:just )?(?:remembered|reali[sz]ed))(?: that|,)?(?= (?:i|my|we)\b)"
    r"|(?:i should|did i) mention(?: that)?|you (?:should|may|might) (?:know|remember)(?: that)?"
    r"|since (?:we|our) (?:last )?(?:last|talked|spoke|chatted|chat|met)\b(?: talked| spoke| chatted)?"
    r"|as (?:you know|i (?:said|mentioned)(?: before| earlier)?))[\s,:!-]{0,4}",
    re.I,
)
SEGMENT = re.compile(r"([^,:!]{1,50})[,:!]\s{1,4}")
GIVEN = re.compile(r"(?:since|as|because|given that|given|now that) (?=(?:i|my|we)\b)", re.I)
TRAILER = re.compile(
    r"(?:,? (?:lol|haha|btw|by the way|though|tho|to be honest|for example|for instance|you know|for sure|thanks"
    r"|please)|, (?:too|man|right))$",
    re.I,
)
QUESTION_START = re.compile(rf"{ASKING}(?<!please)|(?:what|how|why|who|which)\b|(?:is|are|does|was|were) ", re.I)
COMPANION = re.compile(r", (?:my \w+(?: \w+)?|[A-Z]\w+)$")  # "as a child, my brother and I…"
DEPENDENT = w.SUBORDINATORS - {"that", "which", "who"} | w.listed("even every anytime whatever no the")


def clauses(text: str, start: int, end: int, names: frozenset[str]) -> list[Range]:
    """The statements in the sentence `text[start:end]`. `names` are those of the people present."""
    sentence = text[start:end]
    if len(sentence) > LONGEST_SENTENCE:
        return []
    pieces = [_trimmed(sentence, left, right, names) for left, right in _pieces(sentence)]
    if "?" in sentence[-3:]:
        asked = [at for at, (left, right) in enumerate(pieces) if QUESTION_START.match(sentence[left:right])]
        pieces = pieces[: asked[0] if asked else -1]
        pieces = [(given.end() if (given := GIVEN.match(sentence, left)) else left, right) for left, right in pieces]
    return [
        (start + left, start + right)
        for left, right in pieces
        if left < right and not QUESTION_START.match(sentence[left:right])
    ]


def _pieces(sentence: str) -> Iterator[Range]:
    inside, start = enclosed(sentence), 0
    for joint in JOINT.finditer(sentence):
        left, right = sentence[start : joint.start()], sentence[joint.end() :]
        if joint.start() not in inside and (joint["asks"] or joint["orders"] or _parts(left, right, joint)):
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _parts(left: str, right: str, joint: re.Match[str]) -> bool:
    """Whether the two sides are better apart. A side that needs the other stays with it."""
    before, after = w.words_of(left), w.words_of(right)
    if not before or not after:
        return True
    said = [word for word in w.words_of(left[matched(PREAMBLE, left) :]) if not among(word, "opener")] or [""]
    empty = not any(map(is_specific, before))
    if joint["dash"] and (w.SECOND & set(before) or (empty and not any(among(word, "time") for word in before))):
        return True
    if not joint["dash"] and (_unfinished(said, joint) or (joint[0] == " and " and COMPANION.search(left))):
        return False
    specific = sum(map(is_specific, after))
    if joint["link"] == "but" and w.NEGATIONS & set(after) and not empty and len(after) < 6:
        return False
    if not specific or (empty and not joint["dash"]):
        return not any(word[0].isdigit() for word in after)
    if after[0].partition("'")[0] in ("it", "that", "this", "they", "he", "she", "you"):
        corrects = joint[0] == ", " and w.NEGATIONS & set(before) and len(after) < 4  # "not nuts, it's sesame"
        return not corrects and (joint["link"] != "but" or specific < 2)
    complete = is_order(after) or (after[0] == "the" and is_sentence(after) and before[0] in w.FIRST)
    afresh = after[0] in w.FIRST or (after[1:2] and after[1] in w.FIRST and is_adverb(after[0]))
    leans = (w.THIRD_PLURAL | w.THIRD_SINGULAR | {"it", "one", "there"}) & set(after)
    return bool(afresh and not leans) or bool(w.SECOND & set(after)) or bool(joint["dash"] and complete)


def matched(pattern: re.Pattern[str], text: str) -> int:
    """How many characters the pattern takes from the start."""
    match = pattern.match(text)
    return match.end() if match else 0


def _unfinished(before: list[str], joint: re.Match[str]) -> bool:
    """ "When I was ten, I…", "Last week, I…" and "My wife and I…" are one statement each."""
    has_subject = any(
        word.partition("'")[0] in ("i", "we", "it", "that", "he", "she", "they", "you") for word in before
    )
    has_verb = has_subject or any(is_finite(word) and "noun" not in classes(word) for word in before)
    if not has_verb:
        return before != [""]
    if not joint["link"]:
        if before[0] in DEPENDENT - {"the", "no"} | w.PREPOSITIONS or "gerund" in verb_forms(before[0]):
            return True
        return "time" in before[:3] or bool(
            {"when", "if", "since", "after", "while", "because", "as"} & set(before[1:])
        )
    if joint[0] == " so ":
        return True  # a purpose: "so I can sleep"
    if joint[0] == " and " and "my" in before[-3:]:
        at = len(before) - 1 - before[::-1].index("my")
        return at == 0 or before[at - 1] in w.SUBORDINATORS or among(before[at - 1], "time")
    return bool({"if", "unless"} & set(before))


def _trimmed(sentence: str, start: int, end: int, names: frozenset[str]) -> Range:
    while start < end and (skip := _opening(sentence[start:end], names)):
        start += skip
    piece = _bare(sentence[start:end])
    piece = _bare(TRAILER.sub("", piece))
    head, comma, last = piece.rpartition(", ")
    gushes = re.match(r"which (?:was|is|has been) ", last) and not any(map(is_specific, w.words_of(last)))
    if comma and (is_called(last, names) or (gushes and not w.NEGATIONS & set(w.words_of(last)))):
        piece = head
    return start, start + len(piece)


def is_called(word: str, names: frozenset[str]) -> bool:
    """Whether a word is the name of someone present, or short for it."""
    return len(word) > 1 and word[0].isupper() and any(name.startswith(word) for name in names)


def _bare(piece: str) -> str:
    """Without the closing punctuation and emoji."""
    end = len(piece)
    while end and not (piece[end - 1].isalnum() or piece[end - 1] in "\"”'’)]`%+#"):
        end -= 1
    return re.sub(r" [:;]-?[)D]$", "", piece[:end]).rstrip(".!")


def _opening(piece: str, names: frozenset[str]) -> int:
    """The length of the greeting or filler that the piece starts with."""
    if not (piece[0].isalnum() or piece[0] in "\"“'‘`$€£("):
        return 1
    if (preamble := PREAMBLE.match(piece)) and not piece[preamble.end() - 1 : preamble.end() + 1].isalpha():
        return preamble.end()
    if segment := SEGMENT.match(piece):
        said = [word for word in segment[1].split() if not is_called(word, names)]
        words = w.words_of(" ".join(said))
        greeting = len(words) == 2 and among(words[0], "opener") and said[-1].istitle() and not classes(words[1])
        timely = any(among(word, "time") or word in ("now", "recently", "lately", "sometimes") for word in words)
        framing = bool(words) and words[0] in w.SUBORDINATORS | w.FIRST | w.listed("hopefully maybe ideally perhaps")
        if greeting or not (timely or framing or any(map(is_specific, words))):
            return segment.end()
    first, _, rest = piece.partition(" ")
    if w.fold(first) in vocabulary()["opener"] - {"no", "right", "man", "update"}:
        fresh = w.fold(first) in ("and", "but", "also", "plus") or re.match(SUBJECT, rest)
        return len(first) + 1 if fresh or among((w.words_of(rest) or [""])[0], "opener") else 0
    return 0
