"""Codex's `exec` tool: a script in JavaScript that calls the real tools, and an output that wraps theirs in JSON."""

import json
import re
from collections.abc import Iterator

from memfs.text.patterns import lazy

TOOL = "exec"
NESTED_ID = "exec-"  # begins the id of a call that a script made
READ = 200_000  # characters of a script
MOST_CALLS = 40
STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
CALL = lazy(r"\btools\.(\w{1,100})\(\s*(?:(\w{1,60})\s*\))?")
FIELD = lazy(rf"""\s*[{{,]\s*["']?(\w{{1,40}})["']?\s*(?::\s*(?:({STRING})|([\w.]{{1,60}}))|(?=\s*[,}}]))""", re.S)
LITERAL = lazy(rf"(?:String\.raw)?({STRING})", re.S)
ESCAPE = lazy(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.S)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""}
HEADING = lazy(r"Script (completed|failed|terminated|running[^\n]{0,80})\nWall time:? [^\n]{0,40}\nOutput:\n*")
# A long output is cut in its middle, wherever that falls, so it need not be valid JSON.
COMMAND = lazy(r'\{"chunk_id":((?:[^{}"\n]|"\w{0,40}"){0,400}?)"output":"((?:[^"\\\n]|\\.)*+)"\}')
EXIT_CODE = lazy(r'"exit_code":(-?\d{1,10})')


def calls_in(script: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each tool that a script names, with those of its arguments that are plain text."""
    script = script[:READ]
    for _, call in zip(range(MOST_CALLS), CALL.finditer(script), strict=False):
        values, at = {}, call.end()
        if literal := LITERAL.match(script, at):
            values["input"] = _unescaped(literal[1][1:-1])
        elif call[2]:
            values["input"] = _constant(script, call[2])
        while field := FIELD.match(script, at):
            values[field[1]] = _unescaped(field[2][1:-1]) if field[2] else _constant(script, field[3] or field[1])
            at = field.end()
        yield call[1], {name: value for name, value in values.items() if value}


def unwrapped(output: str) -> tuple[str, bool]:
    """What the commands printed, and whether the script or one of them failed. Any other text stays as it is."""
    if not (heading := HEADING.match(output)):
        return output, False
    codes = []

    def printed(command: re.Match[str]) -> str:
        text, code = _unescaped(command[2]), EXIT_CODE.search(command[1])
        if not code:  # it still runs, and the model needs its id
            return f"{text}\n{{{command[1].partition(',')[2].rstrip(',')}}}"
        codes.append(int(code[1]))
        return f"{text.rstrip()}\nExit code: {code[1]}".lstrip() if codes[-1] else text

    text = COMMAND.sub(printed, output[heading.end() :])
    return text if heading[1] == "completed" else f"Script {heading[1]}\n{text}", heading[1] == "failed" or any(codes)


def _constant(script: str, name: str) -> str:
    declared = re.search(rf"\b(?:const|let|var) {re.escape(name)} ?= ?", script)
    literal = declared and LITERAL.match(script, declared.end())
    return _unescaped(literal[1][1:-1]) if literal else ""


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: ESCAPED.get(found[1], found[1]) if found[1] else json.loads(f'"{found[0]}"'), text)
