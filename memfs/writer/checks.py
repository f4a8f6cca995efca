"""From a model's proposals to claims. Each part is checked against the conversation, and dropped if it fails."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memfs.distill.chat import voice
from memfs.distill.statements import describe, slotted
from memfs.english import relative_dates
from memfs.english.cues import PASSING, tells_of_change
from memfs.english.normal import normal_words
from memfs.english.sentences import sentences
from memfs.facts.grounding import clause_around, content, keeps_stance, locate, supported
from memfs.providers.chat import field
from memfs.records import Claim, Span
from memfs.records.facts import PAGE_WEIGHT, Mode, span_in
from memfs.text.times import day
from memfs.text.tokens import one_line
from memfs.writer.passages import UNNAMED, Passage

PERSONAL = {"profile": "About", "preference": "Preferences", "instruction": "Instructions"}
SECTIONS = PERSONAL | {
    "event": "Events", "plan": "Plans", "decision": "Decisions", "convention": "Conventions", "term": "Terms",
    "cause": "Problems and causes", "fact": "Other",
}  # fmt: skip
WEIGHTS = {"lasting": 0.85, "useful": 0.6, "minor": 0.3}
LONGEST_FACT = 400
LONGEST_SLOT = 80
SUMMARY_FROM = 3  # facts; fewer are their own summary
TITLE = re.compile(r"[^\W_][\w '’&,-]{1,39}")
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b")
DANGLING = re.compile(r"(?:He|She|It|They|His|Her|Their|You|Your|This|That|These|Those)\b")
ENDING = re.compile(r"\b(?:no longer|any ?more|stopped|quit|gave up|sold|left)\b", re.I)


def checked(proposal: object, batch: Sequence[Passage], owner: str | None, titles: Sequence[str]) -> Claim | str:
    """The claim that a proposal makes, or why it is dropped."""
    text, kind = field(proposal, "fact"), field(proposal, "kind").lower()
    kind = kind if kind in SECTIONS else "fact"
    if not (found := _source(proposal, batch)):
        return "its quote is not in the conversation"
    passage, span = found
    if kind == "fact" and passage.event.role == "user" and (read := describe(span.quote, owner).kind) in PERSONAL:
        kind = read  # small models fall back on the vaguest kind
    if fault := _voice_fault(passage, span, kind, text):
        return fault
    spans = _evidence(text, passage, span) if 0 < len(text) <= LONGEST_FACT else ()
    if not spans:
        return "it says more than its source"
    if not keeps_stance(text, clause_around(passage.event.text, span.start, span.end)):
        return "it loses a negation or a hedge"
    claim = _worded(text, kind, passage, spans)
    worth = field(proposal, "worth").lower()
    own = passage.event.role == "user"
    lasting = own and worth == "lasting" and kind in PERSONAL and not PASSING.search(span.quote.lower())
    claim = replace(claim, weight=WEIGHTS.get(worth, WEIGHTS["minor"]), lasting=lasting)
    claim = _filed(claim, field(proposal, "topic"), passage, owner, titles)
    return _keyed(claim, proposal, passage) if own else claim


def summary(text: str, claims: Sequence[Claim], said_at: str) -> Claim | None:
    """A line on what a conversation was about. It names no value that can change, as nothing would replace it."""
    shown = [claim for claim in claims if claim.weight >= PAGE_WEIGHT]
    evidence = " ".join(f"{claim.text} {claim.topic} discussed talked conversation" for claim in claims)
    if len(shown) < SUMMARY_FROM or len(text) > LONGEST_FACT or FIRST_PERSON.search(text):
        return None
    if not supported(text, evidence) or any(
        c.value and set(normal_words(c.value)) <= set(normal_words(text)) for c in claims
    ):
        return None
    return Claim(
        text=f"A conversation on {day(said_at)}: {text}",
        spans=tuple(dict.fromkeys(claim.spans[0] for claim in claims)),
        kind="summary",
        project=shown[0].project,
        topic=Counter(claim.topic for claim in shown).most_common(1)[0][0],
        section="Conversations",
        weight=PAGE_WEIGHT,
        origin="model",
    )


def _source(proposal: object, batch: Sequence[Passage]) -> tuple[Passage, Span] | None:
    """The quote decides. Models miscount, so the message's number only chooses between equal quotes."""
    number = proposal.get("message") if isinstance(proposal, dict) else None
    quote = field(proposal, "quote")
    for _, passage in sorted(enumerate(batch, 1), key=lambda entry: str(entry[0]) != str(number)):
        if place := locate(quote, passage.event.text, passage.start, passage.end):
            return passage, span_in(passage.event, *place)
    return None


def _voice_fault(passage: Passage, span: Span, kind: str, text: str) -> str | None:
    event = passage.event
    if event.role == "assistant":
        return None if event.project and kind not in PERSONAL else "only the assistant said it"
    if event.kind == "note" or (event.project and kind not in PERSONAL):
        return None  # at work, rules come as questions and causes in pasted reviews
    own = [(start, end) for start, end in voice.own_sentences(event.text) if start < span.end and span.start < end]
    if not own:
        return "it is pasted, played or a joke"
    # A quote can run over several sentences, and the one that the fact retells decides.
    retold = max((event.text[start:end] for start, end in own), key=lambda said: len(content(said) & content(text)))
    asks = retold.rstrip().endswith(("?", "？"))
    return "it is a question" if asks and kind != "instruction" else None


def _evidence(text: str, passage: Passage, span: Span) -> tuple[Span, ...]:
    """The quote, with the sentence before it or in the message before where the fact needs that too."""
    names = f"{passage.speaker} {passage.event.project or ''}"
    wanted = content(text) - content(names)
    if supported(text, f"{names} {span.quote}") and wanted & content(span.quote):
        return (span,)
    nearby = [
        span_in(passage.event, a, b) for a, b in sentences(passage.event.text[: passage.end]) if b > span.start - 400
    ]
    nearby = [other for other in nearby if other.start < span.end + 400]
    # Only a short reply takes its meaning from the message before: "yes", "the second one".
    agrees = passage.before and len(passage.event.text) <= LONGEST_FACT and passage.event.project
    if passage.before and (agrees or wanted & content(span.quote)):
        before = passage.before
        nearby += [span_in(before.event, before.start + a, before.start + b) for a, b in sentences(before.text)]
    elif not wanted & content(span.quote):
        return ()
    best = max(nearby, key=lambda other: len(wanted & content(other.quote) - content(span.quote)), default=None)
    return (span, best) if best and supported(text, f"{names} {span.quote} {best.quote}") else ()


def _worded(text: str, kind: str, passage: Passage, spans: tuple[Span, ...]) -> Claim:
    """A wording that does not stand alone gives way to the quote, and the assistant's words are marked as its own."""
    event, speaker = passage.event, passage.speaker
    if FIRST_PERSON.search(re.sub(r"`[^`]*`|“[^”]*”|\"[^\"]*\"", "", text)) or DANGLING.match(text):
        text = f"{speaker} said: “{one_line(spans[0].quote)}”"
    elif event.role == "assistant" and not re.search(r"\b(?:assistant|agent)\b", text, re.I):
        text = f"{text.rstrip('.')} (the assistant's words)"
    text, valid_at = relative_dates.resolve(text, event.time, event.utc_offset)
    return Claim(
        text=text if text.endswith((".", "!", "?", "。", "”")) else f"{text}.",
        spans=spans,
        kind=kind,
        valid_at=valid_at,
        speaker=event.speaker,
        origin="model",
    )


def _filed(claim: Claim, title: str, passage: Passage, owner: str | None, titles: Sequence[str]) -> Claim:
    """Work goes on its project's page and other people on theirs. The model titles the rest."""
    event, section = passage.event, SECTIONS[claim.kind]
    if event.project and claim.kind not in ("profile", "preference"):
        section = "Conventions" if claim.kind == "instruction" else section
        return replace(claim, project=event.project, topic=event.project, section=section)
    if event.name and event.name != owner:
        return replace(claim, topic=passage.speaker, section=section)
    known = next((known for known in titles if normal_words(known) == normal_words(title)), None)
    fit = TITLE.fullmatch(title) and len(title.split()) <= 4 and title.lower() not in (*SECTIONS, "user", "the user")
    topic = known or (title[0].upper() + title[1:] if fit else describe(claim.spans[0].quote, owner).topic)
    return replace(claim, topic=topic, section=section)


def _keyed(claim: Claim, proposal: object, passage: Passage) -> Claim:
    """Where both find the same value, grammar names the key, so that both distillers' facts replace each other."""
    if claim.kind in ("event", "plan") and not tells_of_change(claim.text):
        return claim
    subject, attribute, value = (field(proposal, name) for name in ("subject", "attribute", "value"))
    read = slotted(claim)
    valued, said = set(normal_words(value)), set(normal_words(claim.text))
    disputed = valued & said and not valued & set(normal_words(read.value or ""))
    if read.attribute and not claim.project and not disputed:
        return read
    if not all(0 < len(slot) <= LONGEST_SLOT and "::" not in slot for slot in (subject, attribute, value)):
        return claim
    quoted = " ".join(span.quote for span in claim.spans)
    if normal_words(subject) in (("user",), ("i",), normal_words(passage.speaker)):
        subject = "user" if passage.speaker == UNNAMED else passage.speaker
    elif not set(normal_words(subject)) <= set(normal_words(f"{claim.text} {claim.project}")):
        return claim
    if not valued or not valued <= set(normal_words(quoted)) & said:
        return claim
    mode = _mode(field(proposal, "holds").lower(), quoted)
    return replace(claim, subject=subject, attribute=attribute.lower().replace("_", " "), value=value, mode=mode)


def _mode(holds: str, quoted: str) -> Mode:
    """The model's word alone replaces nothing: unless the speaker says that it changed, the inbox asks."""
    if holds == "one":
        return "one" if tells_of_change(quoted) else "unsure"
    return "end" if holds == "ended" and ENDING.search(quoted) else "many"
