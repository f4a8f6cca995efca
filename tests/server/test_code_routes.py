"""A code graph's answers as records."""

import pytest
from server.furnished import attach_kiln
from serving import client_of, serving

from memfs.server.access import Site
from memfs.server.app import create_app


@pytest.fixture
def ask(memory, tmp_path):
    attach_kiln(memory, tmp_path)
    with serving(create_app(Site(memory.path))) as url, client_of(url) as client:
        yield lambda route, target, **more: client.get(
            f"/api/dashboard/code/{route}", params={"target": target, **more}
        )


def target_of(each):
    return f"{each['path']}:{each['name']}" if each["name"] else each["path"]


def test_symbols_and_files_are_found_by_a_part_of_their_names_and_bad_questions_name_their_cause(ask):
    def found(typed):
        return list(map(target_of, ask("symbols", typed).json()["items"]))

    assert found("PLAN") == ["kiln/loading.py:plan", "tools/plan.py:plan", "tools/plan.py"]
    assert found("load")[:2] == ["kiln/loading.py", "kiln/firing.py:fire_load"]
    assert found("")[0] == "kiln/firing.py:fire_load" and found("no_such%") == []
    for route, target, more, status, cause in (
        ("calls", "no_such", {}, 404, "no_such"),
        ("why", "plan", {}, 400, "names 2 symbols"),
        ("symbols", "plan", {"project": "../kiln"}, 404, "no code graph"),
    ):
        answer = ask(route, target, **more)
        assert answer.status_code == status and cause in answer.json()["error"]


def test_each_caller_and_callee_is_a_target_in_turn_and_has_its_reasons(ask):
    def calls(target):
        return ask("calls", target).json()

    load = calls("fire_load")
    assert [target_of(each) for each in load["callers"]] == ["kiln/loading.py:Shelf.stack_high", "kiln/loading.py"]
    assert [target_of(each) for each in load["callees"]] == ["kiln/firing.py:ramp_rate"]
    for target in map(target_of, load["callers"] + load["callees"]):
        assert target_of(calls(target)["symbol"]) == target
    callers = [(each["name"], each["lines"], each["guess"]) for each in calls("stack_high")["callers"]]
    assert callers == [("plan", [10, 11], False), ("blind", [15], True)]
    assert calls("plan")["symbol"] is None and len(calls("plan")["choices"]) == 2
    assert [each["name"] for each in calls("loading.py")["choices"]] == ["Shelf", "Shelf.stack_high", "plan", "blind"]
    reasons = ask("why", "fire_load").json()["items"]
    assert [each["kind"] for each in reasons] == ["decision", "trap", "commit", "conversation"]
    assert reasons[-1]["text"] == "The firing ends too soon."
