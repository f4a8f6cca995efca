import pytest

from memfs.errors import MemfsError, NotFoundError
from memfs.projects.code import Affected, Symbol
from memfs.projects.code.answers import LEGEND, answer
from memfs.text.tokens import estimate_tokens

FILES = {
    "tides/clock.py": """\
        LIMIT = 3

        class Clock:
            def __init__(self): ...
            def tick(self,  # a remark
                     step: int = 1) -> None:
                def inner(): ...
                wind()

        class Alarm(Clock):
            def tick(self): ...

        def wind(): ...
        def rewind(): ...
        """,
    "tides/table.py": """\
        from .clock import Clock, wind

        def fill(clock: Clock):
            clock.tick()

        def blind(thing):
            thing.tick()
            wind()
        """,
    "app/table.py": "from tides.table import fill, blind, Clock\ndef main():\n    fill(Clock())\nblind(1)\n",
    "tests/test_clock.py": "from tides.clock import wind\ndef rewind(): ...\ndef test_it(): wind()\n",
}


@pytest.fixture
def graph(folder):
    folder.write(FILES)
    return folder.graph


@pytest.mark.parametrize(
    "typed",
    [
        "Clock.tick",
        "clock.py:Clock.tick",
        "tides/clock.py::Clock::tick",
        "tides.clock.Clock.tick",
        "clock.TICK()",
        "clock.py:6",
    ],
)
def test_a_symbol_is_found_however_it_is_spelled(graph, typed):
    signature = "def tick(self, step: int = 1) -> None"
    assert graph.find(typed)[0] == Symbol("tick", "Clock.tick", "method", "tides/clock.py", 5, 8, signature)


def test_exact_names_come_first_and_tests_last(graph):
    found = [f"{each.path}:{each.name}" for each in graph.find("wind")]
    assert found == ["tides/clock.py:wind", "tides/clock.py:rewind", "tests/test_clock.py:rewind"]


@pytest.mark.parametrize("typed", ["clock.py", "./tides/clock.py", "tides\\clock.py", "C:\\work\\tides\\clock.py"])
def test_a_path_may_be_any_unique_ending(graph, typed):
    assert graph.named(typed) == "tides/clock.py"


@pytest.mark.parametrize(
    ("typed", "error", "message"),
    [
        ("table.py", MemfsError, "app/table.py, tides/table.py"),
        ("tick", MemfsError, "tides/clock.py:Clock.tick, tides/clock.py:Alarm.tick"),
        ("clok.py", NotFoundError, "Near it: tides/clock.py"),
        ("Alrm", NotFoundError, "Near it: tides/clock.py:Alarm"),
        (" ", MemfsError, "No name"),
        ("a\0", MemfsError, "one line"),
    ],
)
def test_an_unclear_name_is_refused_with_candidates(graph, typed, error, message):
    with pytest.raises(error, match=message):
        graph.impact(typed)


def test_a_call_through_a_base_class_is_a_guess_for_the_override(graph):
    assert [(it.caller, it.guess) for it in graph.callers("Clock.tick")] == [("fill", False), ("blind", True)]
    assert [(it.caller, it.guess) for it in graph.callers("Alarm.tick")] == [("fill", True), ("blind", True)]


def test_a_constructor_is_called_where_its_class_is(graph):
    assert [call.caller for call in graph.callers("Clock.__init__")] == ["main"]


def test_callees_are_the_calls_that_stay_in_the_project(graph):
    assert [call.name for call in graph.callees("blind")] == ["tick", "wind"]
    assert [call.name for call in graph.callees("Clock")] == ["wind"]


def test_impact_gives_each_depth_and_carries_a_guess_along(graph):
    assert graph.impact("Clock.tick") == [
        Affected("tides/table.py", 4, "fill", 1, False),
        Affected("tides/table.py", 7, "blind", 1, True),
        Affected("app/table.py", 3, "main", 2, False),
        Affected("app/table.py", 4, "", 2, True),
    ]
    assert "Alarm" in [each.name for each in graph.impact("Clock", depth=1)]
    assert {each.path for each in graph.impact("tides/table.py")} == {"app/table.py"}


def test_names_are_known_without_opening_a_file(graph):
    assert graph.defined(["wind", "LIMIT", "absent"]) == {"wind", "LIMIT"}


def test_an_answer_is_grouped_by_file_and_explains_its_mark_once(graph):
    lines = ["2 calls of Clock.tick (tides/clock.py:5)", "tides/table.py", " 4 fill", " 7? blind", LEGEND]
    assert answer(graph, "callers", "Clock.tick").splitlines() == lines
    assert "inner" not in answer(graph, "outline", "clock.py")


def test_the_map_leads_with_what_is_most_used(graph):
    lines = answer(graph, "map").splitlines()
    assert [line for line in lines[1:] if not line.startswith(" ")][::3] == ["tides/clock.py", "tests/test_clock.py"]
    assert answer(graph, "map", "app/").splitlines()[1:] == ["app/table.py", " 2 def main()"]
    assert "def main()" in answer(graph, "map", "in")
    assert answer(graph, "map", "the alarm").splitlines()[2] == " 10 class Alarm(Clock)"


@pytest.mark.parametrize("action", ["find", "outline", "callers", "callees", "impact", "map"])
@pytest.mark.parametrize("budget", [20, 60, 200])
def test_an_answer_keeps_to_its_budget_and_counts_the_rest(folder, action, budget):
    callers = "".join(f"def 潮汐_hub_{number}(): hub()\n" for number in range(200))
    folder.write({"a.py": callers + "def hub():\n" + "".join(f"    潮汐_hub_{number}()\n" for number in range(200))})
    text = answer(folder.graph, action, {"outline": "a.py", "map": ""}.get(action, "hub"), budget=budget)
    assert estimate_tokens(text) <= budget
    shown = sum(line.startswith(" ") for line in text.splitlines())
    assert text.endswith(f"{200 + (action in ('find', 'outline', 'map')) - shown} more left out.")
