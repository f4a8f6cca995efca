from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stated import fact

from memfs.distill.statements import describe, slotted
from memfs.facts.timeline import settle
from memfs.records import Claim

LINES = Path(__file__).with_name("pairs.txt").read_text("utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if not line.startswith("#")]
VOCABULARY = sorted({word for _, *pair in PAIRS for sentence in pair for word in sentence.split()})


def settled(first, second):
    return sorted(settle([fact(first, "2026-01-10"), fact(second, "2026-06-10")]), key=lambda fact: fact.id)


def replaces(first, second):
    return [fact.status for fact in settled(first, second)] == ["superseded", "current"]


def test_the_promised_changes_replace_the_old_statement():
    assert {replaces(*pair) for label, *pair in PAIRS if label == "P"} == {True}


def test_most_other_changes_do_and_none_replaces_the_new_statement():
    changes = [pair for label, *pair in PAIRS if label == "R"]
    assert fmean(replaces(*pair) for pair in changes) >= 0.8
    assert not [pair for pair in changes if settled(*pair)[1].status == "superseded"]


def test_a_look_alike_leaves_the_old_statement_standing():
    alike = [pair for label, *pair in PAIRS if label == "K"]
    lost = [pair for pair in alike if settled(*pair)[0].status != "current" or settled(*pair)[1].status == "merged"]
    assert len(alike) > 100
    assert not lost


@pytest.mark.parametrize(
    ("text", "key", "value", "mode"),
    [
        ("The user moved to Graz on 3 Jun 2026.", "user::home", "Graz", "one"),
        ("Ines no longer plays squash.", "Ines::play", "squash", "end"),
        ("The user's sister Ines works for Litware.", "Ines::employer", "Litware", "one"),
        ("The user and others use Go for the importer.", "user::programming language (importer)", "Go", "many"),
        ("The user wants the assistant to always reply in Dutch.", "user::answer language", "Dutch", "one"),
        ("The mayor of Alderby, Kent is Jo Marsh.", "Alderby, Kent::mayor", "Jo Marsh", "one"),
        ("All I Ever Lost was written by Kit Vale.", "All I Ever Lost::written by", "Kit Vale", "one"),
        ("Jo Marsh holds the office of treasurer.", "Jo Marsh::hold office", "treasurer", "one"),
        ("Jo Marsh is a member of Alderby Rovers.", "Jo Marsh::member of", "Alderby Rovers", "many"),
        ("The user table has 12 columns.", "user table::number of columns", "12", "one"),
    ],
)
def test_a_statement_gives_its_key_and_value(text, key, value, mode):
    claim = slotted(Claim(text=text, spans=()))
    assert (claim.key, claim.value, claim.mode) == (key, value, mode)


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Graz?",
        "If I moved to Graz, I would cycle.",
        "Ines said: “I live in Graz.”",
        "He lives in Graz.",
        "It is 60 seconds.",
        "The weather is lovely.",
        "Ich wohne in Graz.",
        "I live in Graz and " + "so on " * 100,
    ],
)
def test_what_is_unclear_gets_no_key(text):
    assert describe(text).key is None


def test_the_owner_is_one_subject_in_any_person():
    said = ("I live in Graz.", "Ines lives in Graz.", "The user lives in Graz.")
    assert {describe(text, "Ines").key for text in said} == {"Ines::home"}


def test_a_given_key_holds_one_value_whatever_the_wording():
    claim = describe("Plan: gold, paid yearly", subject="Litware", attribute="tier")
    assert (claim.key, claim.mode, claim.text) == ("Litware::tier", "one", "Plan: gold, paid yearly")


def test_a_given_key_for_allergies_still_accumulates():
    assert describe("Ines is allergic to eggs.", subject="Ines", attribute="allergies").mode == "many"


def test_a_given_subject_does_not_make_two_settings_one():
    read, write = (describe(f"The {name} timeout is 5 seconds.", subject="proxy") for name in ("read", "write"))
    assert (read.key, write.key) == ("proxy::read timeout", "proxy::write timeout")


def test_statements_about_many_subjects_share_a_few_pages():
    topics = {describe(f"The mayor of Town{number} is Person{number}.").topic for number in range(200)}
    assert topics == {"Notes"}


def test_what_people_say_of_themselves_is_filed_for_the_persona():
    filed = [describe(text) for text in ("I am allergic to eggs.", "I love jazz.", "Never use emojis.")]
    assert [(claim.kind, claim.topic, claim.lasting) for claim in filed] == [
        ("profile", "Health", True),
        ("preference", "Preferences", True),
        ("instruction", "Instructions", True),
    ]


@settings(max_examples=400)
@given(st.text(max_size=40) | st.lists(st.sampled_from(VOCABULARY), max_size=9).map(" ".join))
def test_any_text_is_kept_word_for_word(caplog, text):
    assert describe(text).text == text
    assert not caplog.records


def test_a_projects_rule_goes_on_the_projects_page():
    claim = describe("Never use floats for money.", project="billing")
    assert (claim.topic, claim.lasting) == ("billing", False)
