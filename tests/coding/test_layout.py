import json
import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from memfs.pages import selection
from memfs.pages.layout import PAGE_BULLETS, arrange
from memfs.pages.selection import PROJECT_WORDS, TOPIC_WORDS, project_room
from memfs.records import Fact


def fact(number, text, **more):
    said = f"2026-{1 + number // 200:02}-{1 + number // 10 % 20:02}T09:00:00.000Z"
    more = {"said_at": said, "session": str(number // 4), "position": number} | more
    return Fact(id=f"f-{number}", text=text, spans=(), **more)


def unlike(number, words=8):
    """A sentence that shares no words with any other."""
    return " ".join(f"w{number}x{place}" for place in range(words))


def shown(scenes):
    return [each.id for scene in scenes for section in scene.sections for each in section.facts]


def pages(scenes):
    return {each.id: scene.key for scene in scenes for section in scene.sections for each in section.facts}


def test_sections_come_in_reading_order_with_replaced_facts_last():
    facts = [
        fact(1, "Ana lives in Berlin.", section="Home", status="superseded"),
        fact(4, "Ana keeps bees.", section="Other"),
        fact(5, "Ana paints.", section="About"),
        fact(2, "Ana lives in Lisbon.", section="Home"),
        fact(3, "Ana is 34.", section="About"),
    ]
    [scene] = arrange("Ana", facts, frozenset())
    assert [section.heading for section in scene.sections] == ["About", "Home", "Other", "Earlier"]
    assert shown([scene]) == ["f-3", "f-5", "f-2", "f-4", "f-1"]


def test_the_weaker_of_two_near_duplicates_is_left_out_unless_required():
    facts = [
        fact(1, "Checkout locks each seat row so that two buyers cannot pay for one seat."),
        fact(9, "Checkout now locks every seat row, so two buyers cannot pay for one seat."),
    ]
    assert shown(arrange("ferry", facts, frozenset())) == ["f-1"]
    assert shown(arrange("ferry", facts, frozenset({"f-1", "f-9"}))) == ["f-1", "f-9"]


def test_bullets_that_differ_in_one_telling_word_both_stay():
    facts = [fact(1, "Ana has a dog named Rex."), fact(2, "Ana has a cat named Rex.")]
    facts += [fact(3, "Ana does not eat fish."), fact(4, "Ana does eat fish.")]
    assert len(shown(arrange("Ana", facts, frozenset()))) == 4


def test_a_term_shows_only_its_newest_definition():
    facts = [fact(1, "Sailing: a trip.", kind="term"), fact(50, "Sailings: departures of one vessel.", kind="term")]
    assert shown(arrange("ferry", facts, frozenset())) == ["f-50"]


def test_a_long_page_gives_its_longest_section_a_page_of_its_own():
    facts = [fact(n, unlike(n), section="Work" if n % 10 else "About") for n in range(PAGE_BULLETS + 5)]
    assert [scene.title for scene in arrange("Ana", facts, frozenset())] == ["Ana", "Ana: Work"]


def test_a_large_project_gets_a_page_for_a_theme_across_its_sections():
    sections = ("Decisions", "Changes", "Terms")
    facts = [
        fact(n, unlike(n) + (" for the seat map" if n % 8 == 0 else ""), section=sections[n % 3], project="ferry")
        for n in range(150)
    ]
    [theme] = [scene for scene in arrange("ferry", facts, frozenset()) if scene.title == "ferry: Seat map"]
    assert [section.heading for section in theme.sections] == ["Terms", "Decisions", "Changes"]
    assert len(shown([theme])) == 19


def test_distilled_facts_fill_a_word_budget_best_first_but_remembered_ones_all_show():
    facts = [fact(n, unlike(n, words=49)) for n in range(300)]
    assert set(shown(arrange("ferry", facts, frozenset()))) == {f"f-{n}" for n in range(TOPIC_WORDS // 50)}
    assert len(shown(arrange("ferry", [replace(each, origin="person") for each in facts], frozenset()))) == 300


def test_as_a_topic_grows_pages_stay_short_and_facts_seldom_move():
    chance = random.Random(5)
    headings = ("Commands", "Decisions", "Changes", "Changes", None)
    themes = ("", "", "", " the seat map", " the refund queue")
    facts = [
        fact(n, unlike(n) + chance.choice(themes), section=chance.choice(headings), project="ferry") for n in range(500)
    ]
    before, moves = {}, 0
    for size in range(10, 501, 10):
        scenes = arrange("ferry", facts[:size], frozenset())
        assert len(set(shown(scenes))) == len(shown(scenes)) == size
        assert len({scene.key for scene in scenes}) == len({scene.title for scene in scenes}) == len(scenes)
        assert max(len(shown([scene])) for scene in scenes) <= PAGE_BULLETS
        moves += sum(before[id] != key for id, key in pages(scenes).items() if id in before)
        before = pages(scenes)
    assert moves < 1.5 * len(facts)


def test_a_full_topic_prefers_a_new_matter_to_more_on_an_old_one():
    old = [fact(n, f"Seat locks expire during checkout {unlike(n, words=4)}", weight=0.6) for n in range(3)]
    new = fact(9, unlike(9, words=9), weight=0.58)
    assert shown(arrange("ferry", [*old, new], frozenset(), room=20)) == ["f-0", "f-9"]


@given(st.lists(st.integers(1, 30_000), max_size=200))
def test_projects_share_one_budget_however_many_there_are(wanted):
    room = project_room(wanted)
    assert sum(min(words, room) for words in wanted) <= PROJECT_WORDS


def test_a_small_project_keeps_all_its_notes_beside_a_large_one():
    assert 4_000 < project_room([300, 30_000]) < PROJECT_WORDS - 300


def test_a_new_project_takes_room_from_the_pages_of_an_old_one(memory, root, monkeypatch):
    monkeypatch.setattr(selection, "PROJECT_WORDS", 260)

    def work(project):
        rules = [
            {"role": "user", "content": f"Don't put files like {unlike(n, words=11)} in {project}."} for n in range(12)
        ]
        lines = [
            {"type": "user", "uuid": f"{project}{n}", "sessionId": project, "cwd": f"/src/{project}", "message": rule}
            for n, rule in enumerate(rules)
        ]
        history = root.parent / f"{project}.jsonl"
        history.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        memory.ingest(history)
        return (root / "scenes" / "ferry.md").read_text(encoding="utf-8").count("put files")

    assert work("ferry") == 12
    assert work("kiosk") == 5
