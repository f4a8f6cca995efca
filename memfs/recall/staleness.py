"""What time and people have done to each candidate. It is known by provenance: a text is outdated because a superseded
fact quotes it, never because it resembles one."""

from dataclasses import replace

from memfs.english.words import plain_words
from memfs.recall.beliefs import Beliefs
from memfs.recall.candidates import Candidate, Candidates
from memfs.recall.query import Query
from memfs.records import Fact
from memfs.text.ids import short
from memfs.text.times import day, moment_of

OUTDATED_KEEPS = 0.4
RETRACTED_KEEPS = 0.1
JUST_AHEAD = 1.02
CHALLENGED = 8  # of the best facts are looked up for a newer rival
MASK = "[retracted]"
QUESTIONED = "may have been withdrawn"
UNCONFIRMED = "unconfirmed, perhaps someone else's words"


def mark(
    candidates: Candidates, beliefs: Beliefs, query: Query, quote_retracted: bool, only: list[Candidate] | None = None
) -> None:
    """Mark what no longer holds, and put what holds now ahead of it. The texts must know their quotes."""
    for text in only or list(candidates.texts.values()):
        facts = [quote.fact for quote in text.quotes.values()]
        _mark_text(text, facts, candidates, beliefs, query)
        _mark_retracted(text, [fact for fact in facts if fact.status == "retracted"], quote_retracted)
    facts_first = [candidate for candidate in candidates if candidate.fact and not candidate.note]
    for place, candidate in enumerate(facts_first):
        mark_fact(candidate, candidates, beliefs, query, challenge=place < CHALLENGED)


def mark_fact(
    candidate: Candidate, candidates: Candidates, beliefs: Beliefs, query: Query, challenge: bool = True
) -> Candidate:
    """Mark one fact, and return the candidate that now stands for its key."""
    fact, newer = candidate.fact, None
    assert fact
    if fact.status == "superseded":
        candidate.status, candidate.note = "outdated", outdated_note(fact)
        newer = None if _asked_about(fact, query) else beliefs.latest(fact)
    elif fact.questioned:
        candidate.note = QUESTIONED
    elif challenge and (newer := beliefs.challenger(fact)):
        candidate.note = "may have been replaced"
        # A fact is shown just ahead of its quote, so its rival must pass that too.
        candidate.share = max(
            [candidate.share, *(text.share for text in candidates.texts.values() if candidate in text.citing)]
        )
    elif later := beliefs.later_words(fact):
        candidate.note = later
    elif challenge and beliefs.doubted(fact):
        candidate.note = "may be out of date"
    for ahead in candidates.of_facts([newer] if newer else []):
        _put_ahead(ahead, candidate, query)
        return ahead
    return candidate


def _mark_text(text: Candidate, facts: list[Fact], candidates: Candidates, beliefs: Beliefs, query: Query) -> None:
    notes = ["amended"] if text.doc.kind == "amendment" else []
    for fact in facts:
        own = candidates.facts.get(fact.id)
        if fact.status == "superseded":
            others = any(other.status == "current" and text.spans_of(other) != text.spans_of(fact) for other in facts)
            text.status = "outdated"
            notes.append(("partly " if others else "") + outdated_note(fact))
            newer = None if _asked_about(fact, query) else beliefs.latest(fact)
        elif fact.status == "current" and beliefs.corrected(fact):
            text.status, newer = "corrected", fact
            if own and _quotes_the_match(text, fact, query):
                own.about = True  # its new words may share nothing with the query
            notes.append(f"corrected: see {short(fact.id)}" if own else "corrected")
        else:
            notes += [UNCONFIRMED] if fact.status == "waiting" else [QUESTIONED] if fact.questioned else []
            notes += filter(None, [beliefs.later_words(fact)])
            continue
        if newer and own and own.about:
            quotes = [] if beliefs.corrected(newer) else candidates.of_parts(candidates.source_parts([newer]).values())
            share = text.share
            for ahead in (*quotes, *candidates.of_facts([newer])):
                if ahead is not text:
                    text.share = share
                    _put_ahead(ahead, text, query)
    text.note = "; ".join(dict.fromkeys(notes))


def _mark_retracted(text: Candidate, facts: list[Fact], quote: bool) -> None:
    """A search of the raw record shows the words, marked. Any other shows only the rest of the text."""
    if not facts:
        return
    text.status = "retracted"
    if quote:
        text.note = "; ".join(filter(None, [text.note, "retracted"]))
        text.share *= OUTDATED_KEEPS
        return
    kept, at = [], 0
    for start, stop in sorted(span for fact in facts for span in text.spans_of(fact)):
        kept += [text.doc.text[at:start]] if start >= at else []
        at = max(at, stop)
    kept.append(text.doc.text[at:])
    text.share *= RETRACTED_KEEPS if len(plain_words(" ".join(kept))) > 2 else 0
    text.doc = replace(text.doc, text=MASK.join(kept))


def _quotes_the_match(text: Candidate, fact: Fact, query: Query) -> bool:
    quoted = " ".join(text.doc.text[start:stop] for start, stop in text.spans_of(fact)).lower()
    return 2 * len(quoted) > len(text.doc.text) or any(word.replace(" ", "") in quoted for word in query.words)


def _put_ahead(new: Candidate, old: Candidate, query: Query) -> None:
    if not new.share:
        new.via = "replaces what matched"
    new.tie, new.leading = max(new.tie, old.tie), True
    new.share = max(new.share, old.share * JUST_AHEAD)
    if old.status != "current" and "past" not in query.wants:
        old.share *= OUTDATED_KEEPS


def outdated_note(fact: Fact) -> str:
    return f"outdated since {day(fact.valid_until)}" if fact.valid_until else "outdated"


def _asked_about(fact: Fact, query: Query) -> bool:
    """Whether it was true during a time that the query names."""
    if not fact.valid_from or not fact.valid_until:
        return False
    start, end = moment_of(fact.valid_from), moment_of(fact.valid_until)
    return any(period.start < end and start < period.end for period in query.periods)
