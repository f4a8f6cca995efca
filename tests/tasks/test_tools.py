import asyncio
import inspect
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent_runs import history, openai_step, output, pytest_log

from memfs import MemfsError


def test_a_small_result_passes_unchanged_and_is_still_a_step(memory):
    task = memory.task("t")
    assert [task.offload(text, tool="ls") for text in ("a.py", "", "a.py")] == ["a.py", "", "a.py"]
    assert [memory.read(step.result_ref) for step in task.steps] == ["a.py", "", "a.py"]
    assert len({step.node_id for step in task.steps}) == 3


def test_a_large_result_becomes_a_digest_that_leads_back_to_it(memory):
    task = memory.task("t")
    shown = task.offload(pytest_log(), tool="pytest")
    (step,) = task.steps
    assert step.node_id in shown
    assert step.result_ref in shown
    assert memory.read(step.node_id) == pytest_log()
    assert task.tokens_saved > 3000


def test_offloading_a_digest_or_the_same_call_again_changes_nothing(memory):
    task = memory.task("t")
    shown = task.offload(pytest_log(), call_id="call_1")
    assert task.offload(shown) == task.offload(pytest_log(), call_id="call_1") == shown
    assert [step.tool_call_id for step in task.steps] == ["call_1"]


def test_a_wrapped_function_keeps_its_signature_and_its_small_values(memory):
    task = memory.task("t")

    @task.tool
    def orders(count: int):
        """List orders."""
        return [{"id": n} for n in range(count)]

    assert orders(2) == [{"id": 0}, {"id": 1}]
    assert "900 items" in orders(count=900)
    assert (orders.__doc__, list(inspect.signature(orders).parameters)) == ("List orders.", ["count"])
    assert json.loads(memory.read(task.steps[1].node_id))[899] == {"id": 899}


def test_async_tools_run_side_by_side(memory):
    task = memory.task("t")

    @task.tool(name="fetch")
    async def get(number):
        await asyncio.sleep(0)
        return output(number, 200)

    async def together():
        return await asyncio.gather(*map(get, range(6)))

    assert inspect.iscoroutinefunction(get)
    assert all("<memfs-digest" in shown for shown in asyncio.run(together()))
    assert sorted(memory.read(step.node_id) for step in task.steps) == [output(n, 200) for n in range(6)]


def test_threads_share_a_task(memory):
    task = memory.task("t")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(task.offload, [output(n, 200) for n in range(12)]))
    assert [step.number for step in task.steps] == list(range(1, 13))


@pytest.mark.parametrize("asynchronous", [False, True])
def test_an_exception_is_recorded_and_raised_again(memory, asynchronous):
    task, error = memory.task("t"), KeyError("iban")

    def pay():
        raise error

    async def pay_later():
        pay()

    with pytest.raises(KeyError) as caught:
        asyncio.run(task.tool(pay_later)()) if asynchronous else task.tool(pay)()
    assert caught.value is error
    assert [(step.failed, step.outcome) for step in task.steps] == [(True, "KeyError: 'iban'")]


def test_a_failing_package_fails_the_step_though_later_ones_pass(memory):
    task = memory.task("t")
    for first in ("FAIL", "ok  "):
        task.offload(
            f"{first}\tshop/tax\t0.1s\nok  \tshop/a\t0.1s\nok  \tshop/b\t0.1s", arguments={"command": "go test | tail"}
        )
    assert [(s.failed, s.outcome) for s in task.steps] == [(True, "FAIL shop/tax 0.1s"), (False, "ok in 3 packages")]


def test_results_that_were_offloaded_are_not_stored_again_by_compact(memory):
    task, whole, results = memory.task("t"), history(0), ["ok", pytest_log(), "ok"]
    for number, result in enumerate(results):
        whole += openai_step(number, task.offload(result, tool="bash"), command="pytest -q")
        assert task.compact(whole) == whole
    resumed = memory.task("t")
    resumed.compact(whole)
    assert [(step.tool_call_id, step.summary, memory.read(step.node_id)) for step in resumed.steps] == [
        (f"call_{number}", "pytest -q", result) for number, result in enumerate(results)
    ]


def test_the_tool_definitions_have_each_apis_shape(memory):
    chat, responses, anthropic = (memory.task("t").tools(api) for api in ("openai", "responses", "anthropic"))
    assert [tool["function"]["name"] for tool in chat] == ["memfs_trace", "memfs_note"]
    assert chat[0]["function"]["parameters"] == responses[0]["parameters"] == anthropic[0]["input_schema"]
    with pytest.raises(MemfsError, match="Unknown API"):
        memory.task("t").tools("other")


def test_a_model_can_open_part_of_a_step(memory):
    task = memory.task("t")
    task.offload(pytest_log(), tool="pytest")
    id = task.steps[0].node_id[:8]
    assert "\n201: E   TimeoutError: the callback took 31s\n" in task.answer("memfs_trace", {"id": id, "grep": "TOOK"})
    assert re.findall(r"(?m)^\d+", task.answer("memfs_trace", json.dumps({"id": id, "lines": "5-7"}))) == [
        "5",
        "6",
        "7",
    ]
    assert id in task.answer("memfs_trace", "{}")
    assert task.answer("bash", "{}") is None


@pytest.mark.parametrize("text", [output(1, 400), "abcdefg " * 2000])
def test_paging_reaches_all_of_an_output(memory, text):
    task = memory.task("t")
    task.offload(text)
    asked, read = {}, ""
    while asked is not None:
        answer = task.answer("memfs_trace", {"id": task.steps[0].result_ref, **asked})
        assert len(answer) <= 4000
        read += "".join(re.findall(r"(?m)^\d+: (.*)", answer))
        more = re.search(r'lines="(\d+-)"(?: and offset=(\d+))?', answer)
        asked = more and {"lines": more[1], "offset": more[2]}
    assert read == text.replace("\n", "")


@pytest.mark.parametrize("arguments", ["{", '{"id": "n-zzzz"}', '{"id": "../x"}', '{"lines": "9-2"}', '{"self": 1}'])
def test_a_models_mistake_is_answered_with_its_cause(memory, arguments):
    assert memory.task("t").answer("memfs_trace", arguments).startswith("Error: ")
