"""Which sentences of a message are the writer's own, and meant: not pasted, play-acted or said in jest."""

import re

from memfs.distill.chat.vocabulary import vocabulary
from memfs.english.sentences import Range, sentences
from memfs.english.words import SINGULAR, words_of

LONGEST_MESSAGE = 20_000  # characters read of one message
LONG_MESSAGE = 2_500  # from here on, all but the first paragraph is taken for pasted

WORK_ON = re.compile(
    r"\b(?:translate|rewrite|re-write|rephrase|reword|paraphrase|summari[sz]e|proofread|edit|correct|fix|improve|polish"
    r"|shorten|expand|continue|complete|analy[sz]e|classify|grade|review|check|critique|reply to|respond to|read)\b",
    re.I,
)
REPORTED = re.compile(r"\b(?:wrote|writes|sent|says|said|reads|posted|texted|received|forwarded|found this|got this)\b")
HANDING = re.compile(r"\b(?:here(?:['’]s| is| are)|the following|below|this|these)\b", re.I)
ABOUT_ME = re.compile(r"\babout (?:me|myself)\b|\bmy (?:details|background|preferences|situation)\b|\bremember\b", re.I)
LOOKS_BACK = re.compile(r"\b(?:the above|(?:text|passage|email|message|paragraph|article|letter) above)\b", re.I)
LETTER = re.compile(
    r"^(?:Dear [^\n]{1,60}[,:]\s{0,4}$|(?:Subject|From|To|Sent): |-{2,20} ?(?:Forwarded|Original))", re.M
)
TURN = re.compile(r"^(?:\[[\d: ]{4,10}\] )?([A-Z][\w .]{0,20}): \S", re.M)
PLAY = re.compile(
    r"^(?:(?:please|now|ok|okay|so|let['’]?s|can you|could you|i want you to|i['’]d like you to|you will),? ){0,3}"
    r"(?:pretend|imagine|suppose|assume|role-?play|act as|play (?:a game|the role)|say (?:that )?i\b|hypothetically"
    r"|what if"
    r"|you are (?:now )?(?:an?|my) |in (?:this|my|the) (?:story|novel|scenario|role-?play)"
    r"|write (?:\w+ ){0,5}(?:story|poem|song|monologue|scene|diary|dialogue|script|joke))",
    re.I,
)
ROLE_PLAY = re.compile(
    r"\b(?:role[- ]?play\b|let['’]?s pretend|pretend (?:that )?(?:i|we)\b|in character|text adventure)", re.I
)
LAUGHTER = re.compile(r"\b(?:lol|lmao|rofl|(?:ha){2,6}h?|hehe)\b|[😂🤣😜😉🙃]|;-?\)", re.I)
JEST = re.compile(r"\b(?:just kidding|only kidding|(?:just|only|i['’]m|i was) joking|j/?k|yeah,? right)\b|\s/s\b", re.I)
CLOSING_REQUEST = re.compile(r"(?:(?:please|can you|could you) )?(\w+(?: to)?) (?:this|that|it)\b[^\n]{0,60}$", re.I)


def own_sentences(text: str) -> list[Range]:
    text = text[: _own_length(text)]
    kept: list[Range] = []
    for start, end in sentences(text):
        sentence = text[start:end]
        if PLAY.match(sentence) or _hands_over(sentence, text[end : end + 2]):
            break
        if jest := JEST.search(sentence):
            if jest.start() < 8:  # it takes back the sentence before
                del kept[-1:]
        else:
            kept.append((start, end))
    return kept


def laughs(text: str) -> bool:
    return bool(LAUGHTER.search(text))


def starts_play(text: str) -> bool:
    """Whether later messages may be spoken in character."""
    return bool(ROLE_PLAY.search(text[:LONG_MESSAGE]))


def _own_length(text: str) -> int:
    """How much of a message comes before anything that has the shape of a document."""
    head = text[:LONGEST_MESSAGE]
    body, _, last = text.rstrip().rpartition("\n")
    request = CLOSING_REQUEST.match(last[:200])
    if body and ((LOOKS_BACK.search(last[:300]) and len(last) < 300) or (request and WORK_ON.fullmatch(request[1]))):
        return 0
    ends = [len(head)]
    if letter := LETTER.search(head):
        ends.append(letter.start())
    turns = list(TURN.finditer(head))
    if len({turn[1] for turn in turns}) < len(turns):
        ends.append(turns[0].start())
    if len(text) > LONG_MESSAGE and not _is_personal(text):
        first = head.find("\n")
        ends.append(first if 0 <= first < LONG_MESSAGE / 2 else 0)
    return min(ends)


def _is_personal(text: str) -> bool:
    """Whether a long message says that it is about its writer, or keeps saying "I" and asks for no work on itself."""
    if ABOUT_ME.search(text[:300]):
        return True
    words = words_of(text[:LONGEST_MESSAGE])
    return sum(word in SINGULAR for word in words) > len(words) / 20 and not WORK_ON.search(
        f"{text[:200]} {text[-200:]}"
    )


def _hands_over(sentence: str, after: str) -> bool:
    """Whether what follows is material to work on: "Fix the grammar: …", "Here is the email she sent."."""
    lead, colon, _ = f"{sentence} ".partition(": ")
    if ABOUT_ME.search(lead):
        return False
    document = any(word.removesuffix("s") in vocabulary()["document"] for word in words_of(lead))
    handing, work = HANDING.search(lead), WORK_ON.search(lead)
    if colon:
        short = len(lead.split()) <= 3 and "new" not in words_of(lead)
        return bool(REPORTED.search(lead) or (document and (handing or short)) or (work and not lead.startswith("I ")))
    if handing and document and not lead.startswith("I "):
        return bool(work or "\n" in after or "following" in lead)
    ordered = work and re.fullmatch(r"(?:(?:please|can you|could you) ){0,2}", lead[: work.start()], re.I)
    return bool(work and (handing or ordered) and "\n" in after)
