"""Verbs of change. Each is restated as what holds afterwards: "raised the limit to 5" as "the limit is now 5"."""

from collections.abc import Callable
from dataclasses import replace

from memfs.distill.statements.clauses import Clause, predicate
from memfs.distill.statements.copula import PROPERTIES, copular
from memfs.distill.statements.measures import count_of
from memfs.distill.statements.nouns import PRONOUNS, ROLES, Words, head
from memfs.distill.statements.phrases import Phrase, Slots, after, bare, measure, name_at, phrases, undated, value
from memfs.distill.statements.states import state
from memfs.distill.statements.tools import POSSESSIONS, chosen, tool_kind
from memfs.english.lexicon import form_of
from memfs.english.places import is_place
from memfs.english.words import listed

Reader = Callable[[Clause], Slots | None]
SWAPS = listed("switch migrate move change upgrade downgrade transition convert port go come")
SETS = listed(
    "set raise lower increase decrease reduce bump cut drop rise fall grow update reschedule postpone push shift "
    "extend shorten rename reset bring delay double relocate"
)
TRADES = listed("replace swap trade")
GROUPS = listed("team company group class club family household staff tier plan cluster fleet collection")
PREMISES = listed("gym school team bank")  # when one of these moves, it stays the same one
MOVES = listed("move relocate push reschedule shift postpone")


def restated(clause: Clause, read: Reader) -> Slots | None:
    """`read` reads the simpler clause that this one comes down to."""
    if inner := _phase(clause):
        return read(inner)
    if clause.negated:
        return None
    if (
        clause.verb in ("become", "go", "turn")
        and clause.tense == "past"
        and clause.rest[:1] not in (("to",), ("with",))
    ):
        now = replace(clause, verb="be", tense="present", rest=undated(clause.rest)).but(changed=True, passing=False)
        if (found := copular(now)) and (found.mode == "one" or clause.verb == "become"):
            return found
    done = clause.tense != "present" or bool(clause.passive) or clause.verb in ("switch", "migrate")
    return _renewed(clause) or (_done(clause) if done else None)


def _done(clause: Clause) -> Slots | None:
    parts = phrases(_without_when(clause.rest))
    changed = replace(clause, tense="order" if clause.tense == "order" else "present", passive="").but(
        changed=True, passing=False
    )
    if clause.verb in TRADES or clause.rest[:2] == ("over", "as") or clause.rest[:2] == ("over", "from"):
        return _traded(changed, parts, bool(clause.passive))
    if toward := {"rewrite": "in", "reschedule": "for", "postpone": "until", "delay": "until"}.get(clause.verb):
        parts = [Phrase("to", part.words) if part.preposition == toward else part for part in parts]
    elif clause.verb in ("reach", "hit") and measure(after(parts, "")) and not clause.personal:
        parts = [Phrase("to", parts[0].words), *parts[1:]]
    elif clause.verb not in SWAPS | SETS and not _ends_at_measure(clause, parts):
        return None
    return _changed(changed, parts)


def _ends_at_measure(clause: Clause, parts: list[Phrase]) -> bool:
    """Whatever the verb, "the date slipped to May" and "trimmed the budget to $900" give a new value."""
    thing = after(parts, "")
    changed = thing[:1] in (("the",), ("my",)) if clause.personal else not thing
    return clause.tense == "past" and changed and bool(measure(after(parts, "to")))


def _phase(clause: Clause) -> Clause | None:
    """Started, stopped, used to: the verb after them is the one that matters."""
    rest, ended = clause.rest, clause.verb in ("stop", "quit", "cease", "avoid")
    if clause.verb == "give" and rest[:1] == ("up",):
        rest, ended = rest[1:], True
    former = clause.verb == "use" and clause.tense == "past" and rest[:1] == ("to",) and not clause.passive
    begun = clause.verb in ("start", "begin", "resume", "switch") and clause.tense != "present"
    if rest[:1] == ("to",) and (former or begun):
        rest = rest[1:]
    if clause.negated or not rest or not (ended or former or begun):
        return None
    if form_of(rest[0]) != "gerund" and not (former and (form_of(rest[0]) or rest[0] in ("be", "have"))):
        return None
    inner = predicate(clause.subject, undated(rest) if former else ("am", *undated(rest)), clause.cues)
    if not inner:
        return None
    verb = "go" if rest[0] == "going" else inner.verb
    inner = replace(inner, verb=verb, negated=not begun, tense="order" if clause.tense == "order" else "present")
    return inner.but(passing=False, bygone=False, changed=clause.cues.changed or clause.verb == "switch")


def _without_when(rest: Words) -> Words:
    """In "moved to Friday last week" the first date is the value."""
    at = rest.index("to") + 2 if "to" in rest else 0
    return (*rest[:at], *undated(rest[at:])) if measure(rest[at - 1 :]) else undated(rest)


def _changed(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = tuple(word for word in after(parts, "") if word not in ("back", "up", "down", "forward", "over"))
    target = after(parts, "to")
    if not target or (thing and thing[0] in PRONOUNS) or target[0] in PRONOUNS - {"one"}:
        return None
    if clause.verb in ("go", "come") and "back" not in clause.rest and (clause.personal or not measure(target)):
        return None
    if len(thing) == 1 and (named := _of_name(clause, thing[0], target)):
        return named
    if thing or not clause.personal:
        found = _became(replace(clause, subject=thing or clause.subject), target, parts)
    else:
        found = _took_up(clause, target, parts)
    return found and replace(found, previous=value(after(parts, "from")) or found.previous)


def _of_name(clause: Clause, name: str, target: Words) -> Slots | None:
    """Renamed master to trunk, bumped Node to 22."""
    if clause.verb == "rename":
        return Slots(clause.subject, "uses", value(target), "many", name)
    return None


def _owned(clause: Clause, thing: Words) -> tuple[str, ...]:
    return ("my", *thing) if clause.subject == ("I",) else (*clause.subject, "'s", *thing)


def _is_tool(words: Words) -> bool:
    return len(bare(words)) <= 3 and bool(tool_kind(words)) and not is_place(" ".join(words))


def _is_software(words: Words) -> bool:
    kind = tool_kind(words)
    return kind is not None and kind.name not in POSSESSIONS and _is_tool(words)


def _took_up(clause: Clause, target: Words, parts: list[Phrase]) -> Slots | None:
    if is_place(" ".join(target)) or clause.verb in SETS:
        return None
    if found := state(replace(clause, rest=("on", *target))):
        return found
    if clause.verb in ("move", "go", "come", "change") and not _is_tool(target):
        return None
    found = chosen(clause, target, parts, sure=True)
    # An order to switch to a language can only be about answers.
    spoken = found and found.attribute == "language" and clause.cues.changed and clause.tense == "order"
    return replace(found, attribute="answer language") if found and spoken else found


def _became(clause: Clause, target: Words, parts: list[Phrase]) -> Slots | None:
    """The subject is the thing that changed."""
    noun = head(clause.subject)
    if noun in GROUPS and (count := count_of(target)):
        return Slots(clause.subject, count, target[0], "one")
    if clause.verb == "rename" and noun not in ("branch", "name", "username", "handle"):
        return Slots(clause.subject, "name", value(target), "one")
    moved = clause.verb in ("move", "migrate", "upgrade") or noun in ("laptop", "phone", "number")
    uses = noun not in PROPERTIES | ROLES or (moved and _is_software(target))
    named = clause.verb in ("migrate", "port", "switch") and name_at(target)
    if uses and (named or (_is_tool(target) and not measure(target))):
        return chosen(clause, target, [], sure=True)
    later = parts[[part.words for part in parts].index(tuple(target)) + 1 :]
    rest = (
        *target,
        *(word for part in later if part.preposition != "from" for word in (part.preposition, *part.words)),
    )
    placed = (
        clause.verb in MOVES and noun not in (PROPERTIES | ROLES) - PREMISES and measure(target) in (None, "amount")
    )
    return copular(replace(clause, rest=("at", *rest) if placed else rest))


def _traded(clause: Clause, parts: list[Phrase], passive: bool) -> Slots | None:
    """Replaced X with Y, traded X for Y, Y replaced X as my manager."""
    old, new, role = after(parts, "", "in", "from"), after(parts, "with", "for", "by"), after(parts, "as")
    old = old[:-1] if old[-1:] in (("in",), ("out",)) else old
    if role and not new:
        return copular(replace(clause, verb="be", rest=role))
    if not old or not new:
        return None
    found = chosen(clause, new, [part for part in parts if part.words not in (old, new)], sure=True)
    return found and replace(found, previous=value(name_at(old) or old))


def _renewed(clause: Clause) -> Slots | None:
    """Has a new manager, Tom; got a new number: 555 0100."""
    rest = undated(clause.rest)
    if clause.verb not in ("have", "get", "buy", "find", "set", "hit", "reach", "see", "hire") or rest[:2] != (
        "a",
        "new",
    ):
        return None
    at = next((at for at, word in enumerate(rest) if word in (",", ";", "named", "called", "of")), 0)
    if not at or not (head(rest[:at]) in PROPERTIES | ROLES or measure(rest[at + 1 :])):
        return None
    renamed = replace(clause, subject=_owned(clause, rest[2:at]), rest=rest[at + 1 :], tense="present")
    return copular(renamed.but(changed=True))
