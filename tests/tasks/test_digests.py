import json

import pytest
from agent_runs import pytest_log
from hypothesis import given
from hypothesis import strategies as st

from memfs.tasks.digest import SHOWN_WHOLE, digest, digested

NODE, REF = "n-000000000001", "r-000000000002"
NOISE = [f"copied block {n} to the staging area" for n in range(500)]


def told(text):
    return digest([text], NODE, REF)


def amid(*lines, noise=NOISE):
    return "\n".join([*noise[:250], *lines, *noise[250:], "the very last line"])


DIFF = "".join(
    f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1,2 +1,90 @@\n-old\n" + "+new line of text\n" * 90
    for name in ("cart.py", "tax.py", "mail.py")
)
PAGE = "<!DOCTYPE html><html><title>Refunds</title><script>{}</script><h2>Deadlines</h2><p>Ask within 14 days.</p>"
SOURCE = "".join(f"def settle_{name}(order):\n" + "    total = order.sum()\n" * 60 for name in ("card", "cash", "gift"))
RECORDS = [{"id": n, "state": "paid", "error": "card declined" if n == 170 else None} for n in range(300)]
KINDS = {
    "test run": (pytest_log(), ["1 failed, 400 passed", "TimeoutError: the callback took 31s", "callback.py:42"]),
    "traceback": (
        amid("Traceback (most recent call last):", '  File "a.py", line 3, in pay', "KeyError: 'iban'"),
        ["KeyError: 'iban'", "the very last line"],
    ),
    "build log": (
        amid("src/tax.c:9:2: error: unknown type 'money'", noise=[f"Compiling unit{n}" for n in range(500)]),
        ["unknown type 'money'"],
    ),
    "diff": (DIFF, ["3 files changed", "mail.py +90 -1"]),
    "search hits": ("\n".join(f"src/{'abc'[n % 3]}.py:{n}: retry()" for n in range(300)), ["300 hits in 3 files"]),
    "file listing": ("\n".join(f"src/{'ab'[n % 2]}/file{n}.ts" for n in range(400)), ["400 .ts", "src/b/ (200)"]),
    "JSON": (json.dumps(RECORDS), ["300 items", "$[170].error = card declined"]),
    "test run in JSON": (json.dumps({"code": 1, "stdout": pytest_log()}), ["took 31s", "$.code = 1"]),
    "web page": (PAGE.format("track();" * 900), ["Refunds", "Deadlines", "Ask within 14 days."]),
    "source": (SOURCE, ["[62] def settle_cash(order):"]),
    "text": (amid("ERROR the disk is full"), ["ERROR the disk is full", "the very last line"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_digest_knows_its_kind_and_keeps_what_matters(kind):
    text, wanted = KINDS[kind]
    shown = told(text)
    assert f'kind="{kind}"' in shown
    assert [words for words in wanted if words not in shown] == []
    assert f"of {len(text):,} characters" in shown
    assert "--grep" in shown


def test_failures_and_the_tail_come_before_the_start():
    shown = told("the first line\n" + amid("ERROR the disk is full"))
    assert shown.index("disk is full") < shown.index("the very last line") < shown.index("the first line")


def test_one_failure_is_found_in_the_middle_of_many_megabytes():
    filler = "GET /health 200 errors=0\n" * 10_000
    shown = digest([*[filler] * 12, "FATAL lost the ledger\n", *[filler] * 12], NODE, REF)
    assert "FATAL lost the ledger" in shown
    assert "240,001 lines" in shown


def test_a_failure_is_found_inside_one_very_long_line():
    assert "Error: quota" in told("a" * 300_000 + " Error: quota " + "b" * 300_000)


def test_a_repeated_failure_does_not_crowd_out_a_rare_one():
    assert "ERROR the key has expired" in told(
        amid("ERROR the key has expired", noise=[f"ERROR retry {n}" for n in range(500)])
    )


def test_colours_and_progress_bars_are_shown_as_a_terminal_leaves_them():
    shown = told(amid("10%\r90%\r\x1b[31mERROR\x1b[0m no route\r"))
    assert "\nERROR no route\n" in shown


@given(st.lists(st.text(max_size=60) | st.sampled_from(["</memfs-digest>", "@@ -1", "<html>", "<![", "{", "1 passed"])))
def test_any_text_gives_one_short_digest_that_cannot_be_closed_early(lines):
    shown = told("\n".join(lines * 40))
    assert len(shown) < SHOWN_WHOLE
    assert digested(shown) == (NODE, REF)
    assert shown.count("</memfs-digest>") == 1
