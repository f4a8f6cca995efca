"""Verbs for what is used and preferred. The kind of the thing names the attribute, and its purpose the scope."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import PRONOUNS, Words, head, is_exact, is_name
from memfs.distill.statements.phrases import (
    Frame,
    Phrase,
    Slots,
    after,
    bare,
    name_at,
    scope,
    slots,
    spelt,
    value,
    whole_name,
)
from memfs.english.kinds import Kind, kind_of
from memfs.english.normal import normal_words
from memfs.english.words import MODALS, listed
from memfs.records.facts import Mode

# Kinds that describe something else, so that "short answers" and "short hair" must not share a key.
QUALITIES = frozenset({"length", "tone", "color", "time of day"})
NOT_TOOLS = frozenset({"job", "company", "pastime", "transport", "dwelling", "relationship status", "religion"})
POSSESSIONS = frozenset({"car", "phone", "computer", "camera"})
# A purpose that every thing of its kind has, or that covers all the speaker's work, limits nothing.
GENERAL_PURPOSES = listed(
    "coding programming editing development writing code everything indentation indent note browsing main primary "
    "daily driver music testing test managing management dependency package here this project repo repository "
    "laptop computer machine install formatting linting "
    "codebase app application service hosting deployment account plan subscription ticket issue"
)
LINKS = listed("integrate sync connect interoperate compete partner compare")  # with many, and none is a means
REPLIES = listed("answer reply response explanation")


def tool_kind(words: Words) -> Kind | None:
    kind = kind_of(words)
    return kind if kind and kind.name not in NOT_TOOLS else None


def chosen(clause: Clause, thing: Words, parts: list[Phrase], sure: bool = False) -> Slots | None:
    """The subject uses a thing. `sure` is for "switched to" and "prefers", which leave no room for the last one."""
    if not thing or thing[0] in PRONOUNS:
        return None
    if role := bare(after(parts, "as")):
        return slots(clause, spelt([word for word in role if word not in ("main", "primary")]), thing, "one")
    if head(thing) == "pronoun":
        return slots(clause, "pronouns", thing[:-1], "one")
    kind, limit = tool_kind(thing), scope(parts, thing)
    if not clause.personal and not all(is_name(word) and not word.isupper() for word in bare(clause.subject)):
        if kind and kind.name in POSSESSIONS:
            return None  # "the app runs on Android" says nothing of anyone's phone
        # "The backend uses Go" is "we use Go for the backend".
        clause, limit = replace(clause, subject=("I",)), f"{spelt(bare(clause.subject))} {limit}"
    general = (
        GENERAL_PURPOSES | set(normal_words(kind.name)) if kind else {"this", "here", "project", "repo", "service"}
    )
    limit = " ".join(word for word in limit.split() if not general.issuperset(normal_words(word)))
    if not kind:
        # Two things for one purpose compete, whatever they are.
        changed: Mode = "one" if limit and (sure or clause.tense == "order") else "unsure" if limit or sure else "many"
        return slots(clause, "uses", thing, "many", changed if any(map(is_exact, thing)) else "many", limit)
    sure = sure or clause.tense == "order"
    plain: Mode = "many" if not kind.exclusive else "one" if sure else "unsure"
    return slots(clause, _attribute(kind, thing), thing, plain, "one" if kind.exclusive or sure else "unsure", limit)


def _is_versioned(thing: Words, kind: Kind | None) -> bool:
    words = bare(thing)
    numbered = len(words) == 2 and is_name(words[0]) and words[1].removeprefix("v")[:1].isdigit()
    return numbered and not (kind and kind.name in POSSESSIONS)


def _attribute(kind: Kind, thing: Words) -> str:
    noun = head(thing) if not kind_of(thing[-1:]) else ""
    return f"{'answer' if noun in REPLIES else noun} {kind.name}".strip() if kind.name in QUALITIES else kind.name


def use(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense == "past" or clause.passive:
        return None
    return chosen(clause, after(parts, ""), parts)


def run_on(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Runs on Linux, is written in Go, indents with tabs: only the thing shows that the verb means "uses"."""
    if not parts or (clause.tense == "past" and (clause.personal or not clause.passive)):
        return None
    if (clause.verb == "be" and parts[0].preposition not in ("on", "with")) or (clause.verb, clause.tense) == (
        "run",
        "order",
    ):
        return None
    means = next((part for part in parts if _is_means(part)), None)
    if not means or (clause.verb == "be" and means is not parts[0]):
        return None
    purposes = [part if part.preposition else Phrase("for", part.words) for part in parts if part is not means]
    return chosen(clause, means.words, purposes, sure=clause.verb in ("host", "license", "bank"))


def work_with(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Takes notes in Obsidian, formats code with Prettier: any verb, if a known tool is the means."""
    means = parts[-1] if parts and clause.tense != "past" and clause.verb not in MODALS | LINKS else None
    kind = tool_kind(means.words) if means and means.preposition in ("in", "with", "on", "via") else None
    named = means and whole_name(means.words)
    return run_on(clause, parts) if named and kind and kind.exclusive and kind.name not in POSSESSIONS else None


def _is_means(part: Phrase) -> bool:
    kind = tool_kind(part.words)
    known = kind.name not in QUALITIES | {"language", "hot drink"} if kind else _is_versioned(part.words, None)
    return known and part.preposition in ("", "on", "in", "with", "to", "under", "by")


def prefer(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing, other = after(parts, ""), after(parts, "over", "to", "than", "instead-of")
    if clause.tense == "past" or not thing:
        return None
    rest = [part for part in parts if part.words != other]
    if not (kind := tool_kind(thing)):
        # "Prefers aisle seats" and "prefers red wine" compete with others of their noun.
        noun = f"preferred {head(thing)}" if len(thing) == 2 and not name_at(thing) else ""
        found = slots(
            clause, noun or "prefers", thing, "unsure" if noun else "many", "one" if noun else "unsure", scope(rest)
        )
    elif kind.exclusive:
        found = chosen(clause, thing, rest, sure=True)
    else:
        found = slots(clause, f"preferred {kind.name}", thing, "one", limit=scope(rest))
    return found and replace(found, previous=value(other))


FRAMES: dict[Frame, str] = {
    use: "use",
    run_on: "run host deploy write code program build base indent store manage track bank shoot power license keep be "
    "target require work",
    prefer: "prefer favor favour",
}
