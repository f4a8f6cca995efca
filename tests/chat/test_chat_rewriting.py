import pytest
from chat.chatting import WEDNESDAY

from memfs.distill.chat.person import third_person
from memfs.english.relative_dates import resolve
from memfs.english.sentences import sentences


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("I usually watch birds", "Noor usually watches birds"),
        ("I don't have a car", "Noor doesn't have a car"),
        ("I'd never seen snow", "Noor had never seen snow"),
        ("I'd like a boat", "Noor would like a boat"),
        ("I quit my job", "Noor quit their job"),
        ("I read every night", "Noor reads every night"),
        ("I live in Ghent and work at home", "Noor lives in Ghent and works at home"),
        ("I like to run and swim", "Noor likes to run and swim"),
        ("I sold the van and now ride a bike", "Noor sold the van and now rides a bike"),
        ("I skied when I was young", "Noor skied when they were young"),
        ("My wife and I own a boat", "Noor and their wife own a boat"),
        ("Ivo and I are cousins", "Ivo and Noor are cousins"),
        ("We rent a barn", "Noor and others rent a barn"),
        ("My aunt taught me chess", "Noor's aunt taught Noor chess"),
        ("I told my parents that I am moving", "Noor told their parents that Noor is moving"),
        ("My cousins borrowed my van", "Noor's cousins borrowed Noor's van"),
        ('I love "Me and My Shadow"', 'Noor loves "Me and My Shadow"'),
        ("I teach World War I in the US", "Noor teaches World War I in the US"),
        ("I the best", None),
    ],
)
def test_first_person_becomes_grammatical_third_person(said, written):
    assert third_person(said, "Noor") == written


@pytest.mark.parametrize(
    ("said", "written", "latest"),
    [
        ("I left yesterday", "I left on 9 Jun 2026", "2026-06-09"),
        ("Last week I left", "The week before 10 Jun 2026 I left", "2026-06-10"),
        ("I left last Friday", "I left on the Friday before 10 Jun 2026", "2026-06-05"),
        ("I left last month", "I left in May 2026", "2026-05-31"),
        ("I left last October", "I left in October 2025", None),
        ("I row since last year", "I row since 2025", "2025-12-31"),
        ("I left 3 days ago", "I left on 7 Jun 2026", "2026-06-07"),
        ("I left two years ago", "I left around 2024", "2024-06-09"),
        ("I leave next month", "I leave in July 2026", None),
        ("I rowed for the last year", "I rowed for the last year (as of 10 Jun 2026)", None),
        ('I sang "Yesterday"', 'I sang "Yesterday"', None),
        ("I read USA Today", "I read USA Today", None),
    ],
)
def test_relative_times_become_dates(said, written, latest):
    text, valid_at = resolve(said, WEDNESDAY)
    assert (text, valid_at and valid_at[:10]) == (written, latest)


def test_a_date_off_the_calendar_is_left_as_said():
    assert resolve("I left last year", "0001-01-01T00:00:00.000Z") == ("I left last year", None)


def test_sentences_survive_abbreviations_numbers_and_titles():
    text = 'I saw Dr. Lim at 9 a.m. about v2.1. we read "Go. Now!" twice! [photo: a clinic]\n- Then home'
    assert [text[start:end] for start, end in sentences(text)] == [
        "I saw Dr. Lim at 9 a.m. about v2.1.",
        'we read "Go. Now!" twice!',
        "Then home",
    ]
