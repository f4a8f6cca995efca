"""Which keys a person means by a few words, and their facts in order of time."""

from collections.abc import Iterable

from memfs.english.normal import normal_words
from memfs.facts.dating import order
from memfs.facts.keys import Key, key_of, parse_key
from memfs.records import Fact

Slot = tuple[str, str, str | None]  # a subject, an attribute and a value, as they were written


def keys_named(query: str, slots: Iterable[Slot]) -> set[tuple[str, str]]:
    """Every spelling of the keys that `subject::attribute`, some of its words, or one of its values names."""
    keyed = [(subject, attribute, value or "", parse_key(subject, attribute)) for subject, attribute, value in slots]
    subject, separator, attribute = (part.strip() for part in query.partition("::"))
    wanted, exact = set(normal_words(query)), parse_key(subject, attribute) if separator else parse_key("", query)
    found: set[Key] = set()
    if separator and attribute:
        found = {key for *_, key in keyed if key[:2] == exact[:2] and exact.scope in ("", key.scope)}
    elif wanted:
        found = {
            key for s, a, _, key in keyed if wanted <= set(normal_words(f"{s} {a}")) or key.attribute == exact.attribute
        }
        found = found or {key for s, a, value, key in keyed if wanted <= set(normal_words(f"{s} {a} {value}"))}
    return {(subject, attribute) for subject, attribute, _, key in keyed if key in found}


def in_order(facts: Iterable[Fact]) -> list[Fact]:
    """Key by key, oldest first. A repeat is shown as a source of the fact that it repeats."""
    shown = {fact.id: fact for fact in facts if fact.status != "merged"}
    return sorted(shown.values(), key=lambda fact: (fact.project or "", key_of(fact) or (), order(fact)))
