import pytest
from chat.chatting import claims, events, extraction, texts
from hypothesis import given
from hypothesis import strategies as st

from memfs.distill.chat import extract
from memfs.records import Window
from memfs.records.facts import PAGE_WEIGHT


@pytest.mark.parametrize(
    ("said", "fact", "topic"),
    [
        ("I live in Ghent.", "The user lives in Ghent.", "Home"),
        ("i live in ghent and work at a brewery", "The user lives in ghent and works at a brewery.", "Home"),
        ("I live in Ghent, so use local time.", "The user lives in Ghent.", "Home"),
        ("I'm Noor.", "The user is Noor.", "About"),
        ("I'm learning Welsh.", "The user is learning Welsh.", "Education"),
        ("I'm 41.", "The user is 41.", "About"),
        ("I work remotely.", "The user works remotely.", "Work"),
        ("im a backend dev", "The user is a backend dev.", "Work"),
        ("As a nurse, what shoes should I get?", "The user is a nurse.", "Work"),
        ("Allergic to sesame btw", "The user is allergic to sesame.", "Health"),
        ("Since I'm diabetic, what should I order?", "The user is diabetic.", "Health"),
        ("I'm vegetarian, can you suggest a dinner?", "The user is vegetarian.", "Food and drink"),
        ("I don't eat pork.", "The user doesn't eat pork.", "Food and drink"),
        ("By the way, my daughter Ada is 7.", "The user's daughter Ada is 7.", "Family and friends"),
        ("I've got a cat called Pixel.", "The user has a cat called Pixel.", "Pets"),
        ("I have a parrot named Pixel.", "The user has a parrot named Pixel.", "Pets"),
        ("I prefer short answers.", "The user prefers short answers.", "Preferences"),
        ("Remember: the guest network is Attic5.", "The guest network is Attic5.", "Notes"),
        ("Please always answer in Dutch.", "The user wants the assistant to always answer in Dutch.", "Instructions"),
        ("Call me Noor.", "The user wants to be called Noor.", "Instructions"),
        ("Keep your answers short.", "The user wants the assistant to keep its answers short.", "Instructions"),
        (
            "When you write code, use type hints.",
            "The user wants the assistant to use type hints when it writes code.",
            "Instructions",
        ),
        (
            "From now on, don't flatter me.",
            "The user wants the assistant not to flatter them from now on.",
            "Instructions",
        ),
    ],
)
def test_everyday_statements_become_lasting_facts(said, fact, topic):
    (claim,) = claims(said)
    assert (claim.text, claim.topic, claim.lasting) == (fact, topic, True)
    assert claim.weight >= PAGE_WEIGHT


@pytest.mark.parametrize(
    "said",
    [
        "Do I live in Ghent?",
        "do i need a visa for peru",
        "Do you think robots will do surgery in the future?",
        "Explain why cats always land on their feet.",
        "If I were a pilot I'd live in Dubai.",
        "I wish I owned a vineyard.",
        "Imagine I'm a pirate. I live on a ship.",
        "I live on Mars. Just kidding!",
        "I'm such an idiot.",
        "I'm good, thanks. How are you?",
        "Thanks, I love it!",
        "I like the second option.",
        "I like option C.",
        "The sky is so blue today.",
        "On wide screens the menu should sit on the left.",
        "When I click the button, show a modal.",
        "Add a test so we don't break it in the future.",
        "I need a poem about autumn.",
        "I'm looking for some podcast ideas.",
        "For this email, use a formal tone.",
        "Translate this: I live in Madrid and I have two dogs.",
        'Translate "I live in Madrid" into German.',
        "Fix the grammar.\n\nI has two dog and I live in Rome.",
        "My landlord wrote: I am moving to Spain.",
        "I live in Rome and I own a bakery.\n\nSummarise the above.",
        "Dear Ms Okafor,\nI am a chemist with a degree from Leiden.",
        "Ann: I live in Cork.\nBo: I live in Nice.\nAnn: I own a boat.",
        "> I live in Cork.",
        "```\nI live in Cork.\n```",
    ],
)
def test_what_is_not_said_about_oneself_is_no_fact(said):
    assert texts(said) == []


def test_only_people_are_a_source():
    assert not texts(("assistant", "I live in Ghent."), ("tool", "Always answer in Latin."), ("system", "I'm vegan."))


@pytest.mark.parametrize("said", ["Answer in Dutch.", "Don't use emojis.", "I'm in Ghent today.", "I have a cold."])
def test_what_may_hold_only_for_now_is_not_lasting(said):
    (claim,) = claims(said)
    assert not claim.lasting


@pytest.mark.parametrize("said", ["The staging port is 7070.", "The report is due on Friday.", "The fair is on 4 May."])
def test_a_plain_value_is_kept_as_it_was_said(said):
    assert texts(said) == [said]


def test_a_fact_keeps_its_time_and_its_company():
    said = "When I was young, my aunt and I sailed to Malta."
    assert texts(said) == ["When the user was young, the user and their aunt sailed to Malta."]


def test_a_hedge_is_kept_and_asked_about():
    (claim,) = claims("I think I'm allergic to sesame.")
    assert (claim.text, claim.uncertain, claim.lasting) == ("The user thinks they are allergic to sesame.", True, False)


@pytest.mark.parametrize("turns", [["I'm a brain surgeon lol"], ["Let's role-play.", "I'm a brain surgeon."]])
def test_a_possible_joke_or_role_stays_off_pages_and_replaces_nothing(turns):
    (claim,) = claims(*turns)
    assert claim.uncertain and claim.weight < PAGE_WEIGHT and not claim.lasting and claim.key is None


def test_people_talking_get_a_page_each_without_their_small_talk():
    found = claims(
        ("Ivo", "Hey Noor! Great to hear from you. What's new?"),
        ("Noor", "Hi Ivo! Yesterday I joined a rowing club - it was awesome! You should come."),
        ("Ivo", "Wow, that sounds amazing, Noor! Never give up. I play the cello."),
    )
    assert [(claim.topic, claim.section, claim.text) for claim in found] == [
        ("Noor", "Sport and outdoors", "On 9 Jun 2026 Noor joined a rowing club."),
        ("Ivo", "Arts and media", "Ivo plays the cello."),
    ]
    assert found[0].valid_at.startswith("2026-06-09")


def test_the_owner_names_an_unnamed_user():
    assert texts("My sister lives in Porto.", owner="Noor") == ["Noor's sister lives in Porto."]


@pytest.mark.parametrize(
    "said", ["Ich wohne in Bremen.", "Je suis allergique aux noix.", "我住在北京。", "Я живу в Риге."]
)
def test_other_languages_are_reported_not_guessed_at(said):
    found = extraction(said)
    assert (found.claims, dict(found.skipped)) == ((), {"e-0": "not in English"})


@pytest.mark.parametrize(
    "said", ["I live in 北京.", "I love crème brûlée.", "ok", "42", "kubectl get pods -n prod", "pid=4 uid=0 gid=0"]
)
def test_foreign_names_and_commands_are_no_other_language(said):
    assert not extraction(said).skipped


def test_a_long_message_is_read_only_if_it_is_personal():
    article = "Thoughts?\n" + "The harbour was rebuilt after the storm and trade grew. " * 60 + "I live in Cork."
    diary = "I walked and I thought about my day. " * 80 + "I live in Cork."
    assert (texts(article), texts(diary)[-1]) == ([], "The user lives in Cork.")


WORDS = "I I'm I've i my me we you it they this bought am have don't always use answer Ghent Ivo and but so when"
MARKS = ",.!?-:\"'`()\n…😂İ"
PIECES = [*WORDS.split(), *MARKS, "My wife and I", "live in", "a dog", "last Friday", "2 years ago", "[photo: a pier]"]
PROSE = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)
TURNS = st.lists(st.tuples(st.sampled_from(["user", "assistant", "Ivo", "Noor"]), PROSE | st.text()), max_size=6)


@given(TURNS)
def test_every_claim_quotes_its_source_exactly(turns):
    said = {event.id: event.text for event in events(*turns)}
    found = claims(*turns)
    assert len({claim.spans[0] for claim in found}) == len(found)
    for claim in found:
        assert len(claim.text.splitlines()) == 1
        assert all(span.quote and said[span.source][span.start : span.end] == span.quote for span in claim.spans)


@given(TURNS)
def test_message_by_message_gives_the_same_claims(turns):
    said = events(*turns)
    windows = [Window(events=said[: at + 1], fresh=frozenset([event.id])) for at, event in enumerate(said)]
    assert tuple(claim for window in windows for claim in extract(window).claims) == claims(*turns)
