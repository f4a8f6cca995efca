"""Programs keep working: what a release offered stays, and nothing becomes public by accident."""

import json
import subprocess
import sys

import pytest
from surface.promises import PROMISED, promises


@pytest.mark.slow
def test_every_promise_is_kept_and_each_new_one_is_meant():
    promised, offered = set(PROMISED.read_text("utf-8").splitlines()), set(promises())
    assert sorted(promised - offered) == [], "Programs rely on these. Bring them back."
    assert sorted(offered - promised) == [], "If these are to be public for good, run tests/surface/promises.py."


def test_the_hook_runs_under_the_name_that_clients_have_in_their_settings(memory, home):
    memory.remember("I am allergic to latex.", pinned=True)
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(home), "source": "startup"}
    command = [sys.executable, "-m", "memfs.cli.hook", "claude-code", memory.path]
    done = subprocess.run(command, input=json.dumps(start), capture_output=True, text=True, check=True)
    assert "latex" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
