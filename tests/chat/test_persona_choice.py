from itertools import count

from memfs.pages.persona import BUDGET, LINK, choose
from memfs.records import Fact
from memfs.text.tokens import estimate_tokens

NUMBERS = count()


def fact(text, **given):
    number = next(NUMBERS)
    usual = {"kind": "profile", "lasting": True, "weight": 0.8, "speaker": "user", "position": number}
    return Fact(id=f"f-{number}", text=text, spans=(), **usual | given)


def shown(*facts, owner=None):
    return {section.heading: [each.text for each in section.facts] for section in choose(facts, owner)}


def test_only_what_lasts_or_recurs_is_shown():
    assert shown(
        fact("Lives in Ghent."),
        fact("Rows on Sundays.", lasting=False, kind="fact", mentions=2),
        fact("Owns a kettle.", lasting=False),
        fact("Went to Lille.", lasting=False, kind="event", mentions=4),
        fact("Add debug logging.", lasting=False, kind="instruction", mentions=2),
        fact("Run make lint.", lasting=False, kind="command", project="barge", mentions=3),
        fact("Is a surgeon.", uncertain=True),
        fact("Is 41.", off_persona=True),
        fact("Lives in Cork.", status="superseded"),
    ) == {"About": ["Lives in Ghent.", "Rows on Sundays."]}


def test_the_budget_holds_and_no_section_crowds_out_another():
    many = [fact(f"Collects stamps of series {number}.", kind="preference") for number in range(300)]
    page = shown(*many, fact("Answer in Dutch.", kind="instruction", weight=0.6), fact("Run make.", project="barge"))
    assert list(page) == ["Preferences", "Instructions", "Working on barge"]
    assert BUDGET * 0.8 < sum(estimate_tokens(text) + LINK for texts in page.values() for text in texts) <= BUDGET


def test_pinned_facts_are_shown_even_past_the_budget():
    pinned = [fact(f"Locker {number} is free.", pinned=True, lasting=False, weight=0.1) for number in range(60)]
    assert shown(fact("Lives in Ghent."), *pinned) == {"About": [each.text for each in pinned]}


def test_other_people_are_kept_apart_from_the_owner():
    facts = fact("Ivo rows.", speaker="Ivo"), fact("Noor is 41.", speaker="Noor")
    assert shown(*facts, owner="Noor") == {"About": ["Noor is 41."], "Ivo": ["Ivo rows."]}


def test_a_line_is_not_said_twice():
    assert shown(fact("Is 41 years old."), fact("Is 41.", weight=0.6)) == {"About": ["Is 41 years old."]}
