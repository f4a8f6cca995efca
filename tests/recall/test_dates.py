from datetime import UTC, datetime

import pytest

from memfs.english.periods import periods

NOW = datetime(2026, 6, 10, 15, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("on 7 May, 2023", "2023-05-07", "2023-05-08"),
        ("Sept 3rd 2024", "2024-09-03", "2024-09-04"),
        ("2025-12-31", "2025-12-31", "2026-01-01"),
        ("in December 2025", "2025-12-01", "2026-01-01"),
        ("last March", "2026-03-01", "2026-04-01"),
        ("last June", "2025-06-01", "2025-07-01"),
        ("in May", "2026-05-01", "2026-06-01"),
        ("summer of 2022", "2022-06-01", "2022-09-01"),
        ("last winter", "2025-12-01", "2026-03-01"),
        ("in 2021", "2021-01-01", "2022-01-01"),
        ("yesterday", "2026-06-09", "2026-06-10"),
        ("three days ago", "2026-06-07", "2026-06-08"),
        ("last week", "2026-06-01", "2026-06-08"),
        ("last Wednesday", "2026-06-03", "2026-06-04"),
        ("last month", "2026-05-01", "2026-06-01"),
        ("in the past 2 weeks", "2026-05-27", "2026-06-11"),
        ("before March 2024", "1900-01-01", "2024-03-01"),
        ("since 2025", "2025-01-01", "2200-01-01"),
    ],
)
def test_a_query_names_a_period(words, start, end):
    period = periods(f"What happened {words}?", NOW)[0]
    assert (str(period.start.date()), str(period.end.date())) == (start, end)


@pytest.mark.parametrize(
    "words", ["May I march on?", "ticket DEC-2024", "port 8080", "31 February 2023", "the decision"]
)
def test_look_alikes_name_none(words):
    assert periods(words, NOW) == []
