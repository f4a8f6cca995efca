import pytest


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("We use pnpm here, not npm.", None),
        ("Migrations must be reversible.", None),
        ("No mocks in the integration suite.", None),
        ("Our branches follow the ticket number.", None),
        ("Use snake_case for all column names.", None),
        ("don't add comments that just restate the code", "Don't add comments that just restate the code."),
        ("no, we use pnpm in this repo", "We use pnpm in this repo."),
    ],
)
def test_a_rule_that_the_person_lays_down_is_a_line_of_the_projects_page(session, words, line):
    [claim] = session.user(words).agent("Okay.").page()
    assert (claim.kind, claim.speaker, claim.topic, claim.project) == ("instruction", "user", "ferry", "ferry")
    assert (claim.text, claim.lasting) == (line or words, False)


@pytest.mark.parametrize(
    "words",
    [
        "Never use `any` in the API layer.",
        "From now on, run `cargo clippy` before you say you are done.",
        "Remember: the staging database is shared with billing, so never reset it.",
    ],
)
def test_a_rule_that_says_it_lasts_may_enter_the_persona(session, words):
    assert [claim.lasting for claim in session.user(words).page()] == [True]


@pytest.mark.parametrize(
    "words",
    [
        "always print the payload while we debug this",
        "don't worry about the failing test",
        "Don't stop until all tests pass",
        "should we always round fares up?",
        "can you check why the booking page is blank?",
        "fix it",
        "builds are failing on main",
        "use my branch instead of main for this comparison",
        "can you check the new specs, don't test standard libraries",
        "Let's go with option 2.",
    ],
)
def test_any_other_prompt_is_evidence_and_no_fact(session, words):
    assert session.user(words).agent("Okay.").claims() == ()


@pytest.mark.parametrize(
    "pasted",
    [
        "Here is the email from our vendor:\n\nI live in Oslo. Always send invoices to me directly.",
        "```\nNever use tabs in this repository.\n```",
        "> Never use tabs in this repository.",
        "<task>\nNever use tabs in this repository.\n</task>",
        "Rounding is wrong\n\nHigh Severity\n\nFares must be rounded in `priceOf` before tax is added.",
    ],
)
def test_pasted_text_is_not_taken_for_the_users_words(session, pasted):
    assert session.user(pasted).claims() == ()


def test_the_agents_words_quoted_back_are_not_the_users(session):
    line = "Migrations must always be reversible in this service."
    session.user("any advice?").agent(line).user(line)
    assert [claim for claim in session.claims() if claim.speaker == "user"] == []


def test_a_personal_statement_belongs_to_the_person_and_not_the_project(session):
    [claim] = session.user("I live in Porto.").page()
    assert (claim.text, claim.project, claim.lasting) == ("The user lives in Porto.", None, True)


def test_liking_an_option_is_no_taste(session):
    session.user("ideas?").agent("Option 1 or option 2?").user("I like option 2")
    assert not any(claim.lasting for claim in session.claims())


def test_an_assistant_with_tools_but_no_code_is_read_as_chat(new_session):
    session = new_session(project=None).user("I am allergic to peanuts.").call("web_search", {"query": "snacks"})
    session.agent("The problem is that most trail mixes are not safe because they contain peanuts.")
    assert [claim.text for claim in session.claims()] == ["The user is allergic to peanuts."]


def test_another_language_is_reported_and_not_guessed_at(session):
    extraction = session.user("Das bitte nicht so machen, wir benutzen hier immer die alte Schnittstelle.").extraction()
    assert (extraction.claims, dict(extraction.skipped)) == ((), {"e-0": "not in English"})
