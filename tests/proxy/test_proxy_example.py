import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from upstreams import Say

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "proxy_chat.py"


@contextmanager
def served(root, upstream):
    """`memfs serve` as a real process. It is killed, so that nothing can be put off until it shuts down."""
    command = [sys.executable, "-m", "memfs", "serve", "--vault", root, "--port", "0", "--upstream", upstream]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.kill()


def test_the_example_remembers_from_one_run_to_the_next(memory, model, captured):
    model.default = lambda seen: Say("It is green." if "green" in seen.text else "I cannot know.")
    for prompt in ("My bicycle is a green Brompton.", "What colour is my bicycle?"):
        with served(memory.path, model.url) as url:
            command = [sys.executable, EXAMPLE, "--model", "m", "--proxy", f"{url}/v1", prompt]
            settings = os.environ | {"OPENAI_API_KEY": "none", "NO_PROXY": "127.0.0.1"}
            done = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=300)
        assert done.stdout == "It is green.\n", done.stderr
    assert [len(each) for each in captured()] == [2, 2]
