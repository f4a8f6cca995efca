"""Verbs for what is owned, liked and given up. Getting a second thing does not end the first."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import PRONOUNS, RELATIVES, Words, head, is_name
from memfs.distill.statements.phrases import Frame, Phrase, Slots, after, bare, measure, scope, slots, spelt, value
from memfs.distill.statements.tools import POSSESSIONS, QUALITIES, tool_kind
from memfs.english.kinds import Kind, kind_of
from memfs.english.words import listed
from memfs.records.facts import Mode

# "The Honda hatchback" is the Honda, but "the Honda lawnmower" is not.
SAME_THING = listed("car hatchback sedan suv van truck phone laptop computer camera subscription membership account")
PHRASAL = {"give": ("up", "away"), "get": ("rid",), "cut": ("out",)}


def _kind(thing: Words) -> Kind | None:
    return tool_kind(thing) if not thing[-1].islower() or kind_of(thing[-1:]) or head(thing) in SAME_THING else None


def drive(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if clause.tense != "present" or not thing or thing[0] not in ("a", "an", "the"):
        return None
    return slots(clause, "car", thing, "one" if any(map(is_name, thing)) else "unsure", limit=scope(parts))


def own(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if not thing or thing[0] in PRONOUNS - {"one"} or (clause.tense == "past") == (clause.verb in ("have", "own")):
        return None
    if clause.tense == "present" and (count := _count(clause, thing, parts)):
        return count
    kind = _kind(thing)
    if kind and kind.name in POSSESSIONS:
        # Phones are replaced, while cars and computers add up.
        renewed = clause.cues.changed or "new" in thing
        replaced = (kind.name == "phone" and renewed) or (clause.verb == "have" and clause.cues.changed)
        replaced = replaced or bool(after(parts, "instead-of"))
        mode: Mode = "one" if replaced and clause.verb != "own" else "unsure"
        return slots(clause, kind.name, thing, mode, mode, scope(parts))
    return slots(clause, "has", thing, "many", "many") if clause.tense == "present" else None


def _count(clause: Clause, thing: Words, parts: list[Phrase]) -> Slots | None:
    counted = thing[1:]
    if measure(thing) != "amount" or not 0 < len(counted) <= 3 or {"of", "and", *RELATIVES} & set(counted):
        return None
    return slots(clause, f"number of {spelt(counted)}", thing[:1], "one", limit=scope(parts))


def part_with(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Sold the Honda, cancelled Netflix, gave up coffee, finished Emma."""
    thing = after(parts, "", "from")
    if clause.verb in PHRASAL:
        if not clause.rest or clause.rest[0] not in PHRASAL[clause.verb]:
            return None
        thing = thing[2:] if clause.verb == "get" else thing[1:]
    if clause.tense == "present" or clause.negated or not thing or thing[0] in PRONOUNS:
        return None
    kind = _kind(thing)
    if bare(thing) in (("car",), ("phone",)):
        return Slots(clause.subject, head(thing), None, "end")
    if clause.verb == "finish" and not is_name(thing[0]):
        return None
    if clause.verb == "drop" and (not kind or kind.name in POSSESSIONS):
        return None
    attribute = kind.name if kind and kind.exclusive and kind.name not in QUALITIES else "has"
    named = thing[:-1] if len(bare(thing)) > 1 and head(thing) in SAME_THING else thing
    return Slots(
        clause.subject, attribute, value(named), "end", scope=scope(parts, thing) if clause.verb in PHRASAL else ""
    )


def like(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if clause.tense == "past" or not thing or thing[0] in PRONOUNS | {"how", "your"}:
        return None
    if clause.verb in ("hate", "dislike", "detest"):
        if clause.negated:
            return None
        clause = replace(clause, negated=True)
    return slots(clause, "likes", thing, "many", "many", scope(parts))


def eat(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense != "present":
        return None
    thing = after(parts, "")
    if clause.verb == "eat" and thing == ("meat",) and len(parts) == 1:
        return slots(clause, "diet", thing, "one")
    kind = kind_of(thing)
    if not kind or kind.name not in ("diet", "eating plan") or not (kind_of(thing[-1:]) or head(thing) == "diet"):
        return None
    return slots(clause, kind.name, [word for word in thing if kind_of([word])], "one")


FRAMES: dict[Frame, str] = {
    drive: "drive",
    part_with: "sell cancel drop ditch abandon uninstall give get cut quit finish unsubscribe",
    own: "have own buy get purchase",
    like: "like love enjoy adore hate dislike detest",
    eat: "eat follow do",
}
