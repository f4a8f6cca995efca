"""Standing orders on how to write, and what things are called."""

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import head
from memfs.distill.statements.phrases import Frame, Phrase, Slots, after, bare, name_at, scope, slots, spelt
from memfs.distill.statements.tools import REPLIES
from memfs.english.kinds import kind_of
from memfs.english.lexicon import form_of
from memfs.english.words import listed

MANNERS = frozenset({"language", "length", "tone", "spelling"})
ME = listed("me them I")


def call(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Call me Sam, goes by Sam, is named Sam."""
    thing = after(parts, "")
    if clause.passive and clause.tense != "past":
        # "My dog is called Rex" may be about another dog than the last time.
        several = clause.personal and clause.subject != ("I",)
        return slots(clause, "name", thing, "unsure" if several else "one")
    whom = thing or after(parts, "to")
    if clause.tense != "order" or not whom or whom[0] not in ME:
        return None
    return slots(clause, "name", name_at(after(parts, "as") or thing[1:]), "one")


def answer(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """The language, the length or the tone of answers, or of whatever else the order names."""
    manner = next((part for part in reversed(parts) if (kind := kind_of(part.words)) and kind.name in MANNERS), None)
    kind = kind_of(manner.words) if manner else None
    if not manner or not kind or form_of(manner.words[0]) == "gerund":
        return None
    about = [word for word in bare(after(parts, "")) if not kind_of([word]) and word not in ME | {"your", "more"}]
    if clause.tense != "order" and not (clause.verb in ("want", "like", "prefer") and head(about) in REPLIES):
        return None
    what = "answer" if not about or head(about) in REPLIES | {"it", "thing"} else spelt(about)
    limit = scope([part for part in parts if part.words[0] not in ME], manner.words)
    return slots(clause, f"{what} {kind.name}", [word for word in manner.words if kind_of([word])], "one", limit=limit)


FRAMES: dict[Frame, str] = {
    answer: "answer reply respond write speak talk keep give be make explain want like prefer",
    call: "call name go address refer",
}
