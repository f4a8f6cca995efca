"""A complete agent loop on the `openai` client, with memfs as its short-term memory.

    export OPENAI_API_KEY=...        # and OPENAI_BASE_URL for any other compatible server
    python examples/agent_loop.py --model MODEL --task count-todos "Which file has the most TODO comments?"

The agent can list, search and read the files under the current folder. It changes nothing.
"""

import argparse
import json
from pathlib import Path

from openai import OpenAI

from memfs import Memory

SYSTEM = "Answer from the files in the current folder. Record what you learn with memfs_note."


def inside(path):
    place = Path(path).resolve()
    if not place.is_relative_to(Path.cwd().resolve()):
        raise ValueError(f"{path} is outside the current folder")
    return place


def list_files(path):
    """List the files under a folder."""
    found = (file.relative_to(Path.cwd().resolve()) for file in inside(path).rglob("*") if file.is_file())
    return "\n".join(sorted(str(file) for file in found if not any(part.startswith(".") for part in file.parts)))


def read_file(path):
    """Read a text file."""
    return inside(path).read_text(errors="replace")


def search(text):
    """Find the lines that hold some text, in every file."""
    lines = ((file, enumerate(read_file(file).split("\n"), 1)) for file in list_files(".").splitlines())
    return "\n".join(f"{file}:{number}:{line}" for file, each in lines for number, line in each if text in line)


def definition(function, argument):
    parameters = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    described = {"name": function.__name__, "description": function.__doc__, "parameters": parameters}
    return {"type": "function", "function": described}


def solve(client, model, task, request, turns=100):
    functions = {function.__name__: task.tool(function) for function in (list_files, read_file, search)}
    tools = [definition(list_files, "path"), definition(read_file, "path"), definition(search, "text"), *task.tools()]
    history = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": request}]
    for _ in range(turns):
        # Keep the whole history, and send only what `compact` returns.
        completion = client.chat.completions.create(model=model, messages=task.compact(history), tools=tools)
        reply = completion.choices[0].message
        history.append(reply)
        if not reply.tool_calls:
            task.compact(history)  # so that the answer is stored too
            task.finish((reply.content or "")[:500])
            return reply.content
        for call in reply.tool_calls:
            name, arguments = call.function.name, call.function.arguments
            try:
                result = task.answer(name, arguments) or functions[name](**json.loads(arguments))
            except (KeyError, OSError, TypeError, ValueError) as error:
                result = f"Error: {error!r}"
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})
    raise SystemExit(f"No answer after {turns} turns.")


def main():
    parser = argparse.ArgumentParser(description="Ask an agent about the files in the current folder.")
    parser.add_argument("request")
    parser.add_argument("--model", required=True)
    parser.add_argument("--task", default="example")
    parser.add_argument("--vault", type=Path, default=Path.home() / "memfs")
    options = parser.parse_args()
    with Memory.init(options.vault) as memory:
        task = memory.task(options.task)
        print(solve(OpenAI(), options.model, task, options.request))
        print(f"{len(task.steps)} steps, {task.tokens_saved:,} tokens saved. Canvas: {task.canvas().path}")


if __name__ == "__main__":
    main()
