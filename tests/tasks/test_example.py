import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from agent_runs import output

EXAMPLE = Path(__file__).parents[2] / "examples" / "agent_loop.py"
FILES = 12


def reply(requests):
    """A scripted model: it reads the log and every file, then opens the folded log again by its node_id."""
    turn, messages = len(requests), requests[-1]["messages"]
    if turn == 1:
        name, arguments = "read_file", {"path": "app.log"}
    elif turn <= FILES + 1:
        name, arguments = "read_file", {"path": f"part{turn - 2}.py"}
    elif turn == FILES + 2:
        node_id = re.search(r'node_id="(.*?)"', requests[1]["messages"][-1]["content"])[1]
        name, arguments = "memfs_trace", {"id": node_id, "grep": "gateway"}
    else:
        return {"role": "assistant", "content": messages[-1]["content"].split("\n")[1]}
    call = {"id": f"call_{turn}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def test_the_example_loop_folds_drills_down_and_leaves_a_canvas_and_a_skill(tmp_path, root):
    requests, project = [], tmp_path / "project"
    project.mkdir()
    (project / "app.log").write_text(f"{output(0, 300)}\nthe gateway is slow\n{output(0, 300)}")
    for number in range(FILES):
        (project / f"part{number}.py").write_text(output(number))

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps({"choices": [{"index": 0, "message": reply(requests)}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        done = subprocess.run(
            [sys.executable, EXAMPLE, "--model", "scripted", "--task", "slow", "--vault", root, "Why is it slow?"],
            env=os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "OPENAI_API_KEY": "none"},
            cwd=project, capture_output=True, encoding="utf-8", timeout=200,
        )  # fmt: skip
        server.shutdown()
    assert done.stdout.startswith(f"301: the gateway is slow\n{FILES + 2} steps"), done.stderr
    assert "<memfs-canvas>" in requests[-1]["messages"][2]["content"]
    assert "Done. 301" in (root / "canvases" / "slow.md").read_text(encoding="utf-8")
    assert (root / "skills" / "slow" / "SKILL.md").is_file()
