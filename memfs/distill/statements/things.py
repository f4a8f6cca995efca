"""Verbs for what is used, owned, liked and chosen. The kind of the thing names the attribute."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.lexicon import PRONOUNS, Kind, Words, among, form_of, head, is_name, kind_of
from memfs.distill.statements.phrases import Phrase, Slots, after, bare, measure, name_at, scope, slots, spelt, value
from memfs.facts.keys import words as key_words
from memfs.records.facts import Mode

# Kinds that describe something else, so that "short answers" and "short hair" must not share a key.
QUALITIES = frozenset({"length", "tone", "color", "time of day"})
NOT_TOOLS = frozenset({"job", "company", "transport", "dwelling", "relationship status", "religion"})
POSSESSIONS = frozenset({"car", "phone", "computer", "camera"})
GENERAL_PURPOSES = among(
    "coding programming editing development writing code everything indentation indent note browsing main primary "
    "daily driver music testing test managing dependency package here project repo repository codebase my"
)
REPLIES = among("answer reply response respond explanation")


def tool_kind(words: Words) -> Kind | None:
    kind = kind_of(words)
    return kind if kind and kind.name not in NOT_TOOLS else None


def chosen(clause: Clause, thing: Words, parts: list[Phrase], verb: str = "uses", sure: bool = False) -> Slots | None:
    """The subject uses a thing. `sure` is for "switched to" and "prefers", which leave no room for the last one."""
    if not thing or thing[0] in PRONOUNS:
        return None
    kind, limit = tool_kind(thing), scope(parts, thing)
    if role := bare(after(parts, "as")):
        return slots(clause, spelt([word for word in role if word not in ("main", "primary")]), thing, "one")
    if (
        len(bare(thing)) == 2
        and is_name(bare(thing)[0])
        and bare(thing)[1].lstrip("v")[:1].isdigit()
        and not (kind and kind.name in POSSESSIONS)
    ):
        return slots(clause, f"{bare(thing)[0]} version", thing, "one", limit=limit)
    if not kind:
        # Two things for one purpose compete, whatever they are.
        changed: Mode = "one" if limit and sure else "unsure" if limit or sure else "many"
        return slots(clause, verb, thing, "many", changed, limit)
    if set(key_words(limit)) <= GENERAL_PURPOSES | set(key_words(kind.name)) | {"this"}:
        limit = ""
    sure = sure or clause.tense == "order"
    plain: Mode = "one" if sure and (kind.exclusive or clause.cues.changed) else "unsure" if kind.exclusive else "many"
    found = slots(
        clause, _attribute(kind, thing), thing, plain, "one" if kind.exclusive or sure or limit else "unsure", limit
    )
    target = after(parts, "for", "in", "on")
    if found and limit and target[:1] == ("the",) and limit == spelt(bare(target)):
        return replace(found, subject=target, scope="")  # as "the backend uses Go" would have it
    return found


def _attribute(kind: Kind, thing: Words) -> str:
    noun = head(thing) if not kind_of(thing[-1:]) else ""
    return f"{'answer' if noun in REPLIES else noun} {kind.name}".strip() if kind.name in QUALITIES else kind.name


def use(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Uses Vim, runs on Linux, is written in Go, indents with tabs."""
    if (clause.tense == "past" and not (clause.passive and not clause.personal)) or not parts:
        return None
    if clause.verb == "be" and (parts[0].preposition not in ("on", "with") or not name_at(parts[0].words)):
        return None
    if clause.verb == "use":
        return None if clause.passive else chosen(clause, after(parts, ""), parts)
    means = next(
        (part for part in parts if part.preposition in ("", "on", "in", "with", "to") and tool_kind(part.words)), None
    )
    kind = means and tool_kind(means.words)
    if (
        not means
        or not kind
        or kind.name in QUALITIES | {"language"}
        or (clause.verb == "run" and clause.tense == "order")
    ):
        return None
    thing = after(parts, "")
    if (
        thing
        and thing != means.words
        and thing[0] in ("the", "my")
        and not set(key_words(spelt(thing))) <= GENERAL_PURPOSES
    ):
        return chosen(replace(clause, subject=thing), means.words, parts)
    others = [part if part.preposition or part is means else Phrase("for", part.words) for part in parts]
    return chosen(clause, means.words, others, sure=bool(clause.passive))


def prefer(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing, other = after(parts, ""), after(parts, "over", "to", "than", "instead-of")
    if clause.tense == "past" or not thing:
        return None
    rest = [part for part in parts if part.words != other]
    kind = tool_kind(thing)
    if kind:
        found = chosen(clause, thing, rest, sure=True)
    else:
        found = slots(clause, "prefers", thing, "many", "unsure", scope(rest))
    if found and kind and kind.name in ("hot drink", "language"):
        found = replace(found, attribute=f"preferred {kind.name}")
    return found and replace(found, previous=value(other))


def drive(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if clause.tense != "present" or not thing or thing[0] not in ("a", "an", "the"):
        return None
    named = any(map(is_name, thing))
    return slots(clause, "car", thing, "one" if named else "unsure", limit=scope(parts))


def own(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Has, bought, adopted. Getting a second thing does not end the first."""
    thing = after(parts, "")
    if not thing or thing[0] in PRONOUNS - {"one"} or (clause.tense == "past") == (clause.verb in ("have", "own")):
        return None
    if measure(thing) == "amount" and len(thing) > 1 and clause.tense == "present":
        return slots(clause, f"number of {spelt(thing[1:])}", thing[:1], "one", limit=scope(parts))
    kind = kind_of(thing)
    if kind and kind.name in POSSESSIONS:
        # Phones are replaced, while cars and computers add up.
        renewed = kind.name == "phone" and (clause.cues.changed or "new" in thing)
        return slots(
            clause, kind.name, thing, "one" if renewed else "unsure", "one" if renewed else "unsure", scope(parts)
        )
    if head(thing) == "allergy":
        return slots(clause, "allergy", after(parts, "to") or thing[:-1], "many", "many")
    return slots(clause, "has", thing, "many", "many") if clause.tense == "present" else None


def part_with(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Sold the Honda, cancelled Netflix, gave up coffee."""
    thing = after(parts, "", "of", "from")
    gone = {"give": "up away", "get": "rid", "cut": "out"}.get(clause.verb)
    if gone and not (clause.rest and clause.rest[0] in gone.split()):
        return None
    thing = after(parts, "of") if clause.verb == "get" else thing[1:] if gone else thing
    if clause.tense == "present" or clause.negated or not thing or thing[0] in PRONOUNS:
        return None
    kind = tool_kind(thing)
    if successor := after(parts, "for") if clause.verb in ("drop", "ditch") else ():
        found = chosen(clause.but(changed=True), successor, [], sure=True)
        return found and replace(found, previous=value(thing))
    if bare(thing) in (("car",), ("phone",)):
        return Slots(clause.subject, head(thing), None, "end")
    if clause.verb == "drop" and (not kind or kind.name in POSSESSIONS):
        return None
    attribute = kind.name if kind and kind.name not in QUALITIES | {"hot drink", "language"} else "has"
    return Slots(clause.subject, attribute, value(name_at(thing) or thing), "end")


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
    if clause.tense != "present" or after(parts, "") != ("meat",) or len(parts) > 1:
        return None
    return slots(clause, "diet", ["meat"], "one")


def follow(clause: Clause, parts: list[Phrase]) -> Slots | None:
    kind = kind_of(thing := after(parts, ""))
    if clause.tense != "present" or not kind or kind.name not in ("diet", "eating plan"):
        return None
    return slots(clause, kind.name, [word for word in thing if kind_of([word])], "one")


def call(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Call me Sam, goes by Sam, is named Sam."""
    thing = after(parts, "")
    if clause.passive and clause.tense == "present":
        several = not clause.personal or clause.subject == ("I",) or clause.cues.changed
        return slots(clause, "name", thing, "one" if several else "unsure")
    if clause.verb == "go":
        return slots(clause, "name", name_at(after(parts, "by")), "one") if clause.tense == "present" else None
    me = (thing or after(parts, "to"))[:1] in (("me",), ("them",), ("I",))
    return (
        slots(clause, "name", name_at(after(parts, "as") or thing[1:]), "one")
        if me and clause.tense == "order"
        else None
    )


def answer(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Standing orders on how to write: the language, the length, the tone."""
    if clause.tense != "order" and clause.verb not in ("want", "like"):
        return None
    manner = next((part for part in reversed(parts) if (kind := kind_of(part.words)) and kind.name in MANNERS), None)
    kind = manner and kind_of(manner.words)
    if not manner or not kind or form_of(manner.words[0]) == "gerund":
        return None
    about = [
        word for word in bare(after(parts, "")) if not kind_of([word]) and word not in ("me", "your", "them", "more")
    ]
    general = not about or head(about) in REPLIES | {"it", "thing"}
    if not general and clause.tense != "order":
        return None
    limit = scope([part for part in parts if part.words not in (("me",), ("them",), ("I",))], manner.words)
    held = [word for word in manner.words if kind_of([word])] if kind.name != "spelling" else manner.words
    attribute = kind.name if kind.name == "spelling" else f"{'answer' if general else spelt(about)} {kind.name}"
    return slots(clause, attribute, held, "one", limit=limit)


MANNERS = frozenset({"language", "length", "tone", "spelling"})
VERBS = (
    (answer, "answer reply respond write speak talk keep give be make explain want like"),
    (
        use,
        "use run host deploy write code program build base indent store manage track bank shoot power license keep be",
    ),
    (prefer, "prefer favor favour"),
    (drive, "drive"),
    (part_with, "sell cancel drop ditch abandon uninstall give get cut quit"),
    (own, "have own buy get purchase"),
    (like, "like love enjoy adore hate dislike detest"),
    (eat, "eat"),
    (follow, "follow eat do"),
    (call, "call name go address refer"),
)
