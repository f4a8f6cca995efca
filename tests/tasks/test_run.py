import json
import os
import signal
import subprocess
import sys
import tracemalloc

import pytest


def python(code):
    return [sys.executable, "-c", code]


def start(root, *command):
    arguments = [sys.executable, "-m", "memfs", "run", "--vault", root, "--task", "t", "--", *command]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE)


def test_a_small_output_passes_byte_for_byte_with_its_exit_code(memory, root):
    process = start(root, *python(r"import sys; sys.stdout.buffer.write(b'caf\xe9\r\n'); sys.exit(3)"))
    assert (process.communicate()[0], process.returncode) == (b"caf\xe9\r\n", 3)
    (step,) = memory.task("t").steps
    assert (step.failed, memory.read(step.node_id)) == (True, "caf\ufffd\r\n")


def test_a_large_output_becomes_a_digest(memory, cli):
    code = r"import sys; print('line\n' * 5000, flush=True); print('ERROR no space', file=sys.stderr)"
    ran = json.loads(cli("run", "--json", "--", *python(code)).stdout)
    assert "ERROR no space" in ran["text"]
    assert memory.read(ran["result_ref"]) == "line\n" * 5000 + "\nERROR no space\n"


@pytest.mark.slow
def test_memory_does_not_grow_with_the_output(memory):
    code = r"import sys; [sys.stdout.buffer.write(b'\xff' + b'a' * 4000 + b'\n') for _ in range(10_000)]"
    memory.task("warm").run(python("print()"))
    tracemalloc.start()
    ran = memory.task("t").run(python(code))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "40,020,000 characters" in ran.text
    assert peak < 30_000_000


def test_a_missing_program_exits_as_in_a_shell(memory, cli):
    done = cli("run", "--", "no-such-program-here", check=False)
    assert done.returncode == 127
    assert "command not found" in done.stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_one_quoted_line_goes_to_the_shell_and_arguments_do_not(memory, cli):
    assert cli("run", "--", "cat | tr a b", input="aaa").stdout == "bbb"
    assert cli("run", "echo", "$HOME;", "--json").stdout == "$HOME; --json\n"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_an_interrupted_command_keeps_its_output_so_far(memory, root, tmp_path):
    os.mkfifo(tmp_path / "ready")
    code = f"import time; print('half', flush=True); open({str(tmp_path / 'ready')!r}, 'w').close(); time.sleep(60)"
    process = start(root, *python(code))
    (tmp_path / "ready").read_text()
    process.send_signal(signal.SIGTERM)
    assert (process.communicate()[0], process.returncode) == (b"half\n", 128 + signal.SIGTERM)
    assert memory.read(memory.task("t").steps[0].node_id) == "half\n"
