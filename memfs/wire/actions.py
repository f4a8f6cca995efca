"""What a tool call does, told from the tool's name and its arguments, and how it exited."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from memfs.text.patterns import lazy
from memfs.text.tokens import clip
from memfs.wire import scripts

Activity = Literal["look", "other", "run", "edit", "check", "ship"]
RANK: tuple[Activity, ...] = ("look", "other", "run", "edit", "check", "ship")  # a chain counts as its highest

TOOL_WORDS: dict[Activity, set[str]] = {
    "other": {"todo", "plan", "task", "agent", "skill", "ask", "note", "stdin"},
    "look": {"read", "view", "grep", "search", "glob", "fetch", "list", "ls", "find", "get", "open", "cat", "trace"},
    "edit": {"write", "edit", "patch", "create", "replace", "insert", "delete", "update", "move", "rename"},
    "check": {"test", "tests", "pytest", "lint", "check", "verify", "build"},
    "ship": {"commit", "push", "deploy", "publish", "release"},
}
LOOKERS = {
    "cat", "nl", "sed", "head", "tail", "less", "grep", "egrep", "rg", "ag", "ls", "find", "fd", "tree", "wc", "pwd",
    "awk", "sort", "uniq", "cut", "diff", "stat", "file", "which", "jq", "xargs", "echo", "printf", "true", "du",
}  # fmt: skip
EDITORS = {"patch", "apply_patch", "tee", "touch", "mv", "cp"}
WRAPPERS = {"sudo", "time", "nice", "env", "timeout", "npx", "uvx", "exec", "do", "then"}
SETUP = {"cd", "export", "source", ".", "set", "for", "done", "if", "fi", "#"}
GIT: dict[str, Activity] = {
    **dict.fromkeys(("diff", "log", "show", "status", "blame", "grep", "ls-files", "branch", "rev-parse"), "look"),
    **dict.fromkeys(("commit", "push", "tag"), "ship"),
    "apply": "edit",
}
CHECK_WORD = lazy(
    r"(?:^|[/:_-]|run|py|unit|doc|v?i|es|type)(?:tests?|lint|check|specs?)(?:$|[/:_.-])"
    r"|^(?:tox|nox|jest|mocha|rspec|mypy|ruff|tsc|vet|clippy|build|flake8)$"
)
QUOTED = lazy(r"'[^']{0,4000}'|\"[^\"]{0,4000}\"")
REDIRECT = lazy(r"(?<![\d&=-])>>? ?(?!/dev/|&)([\w./~-]{1,200})")
FILE = lazy(r"[\w./~@+-]{0,200}[\w-]\.[A-Za-z]\w{0,7}")
PATCHED = lazy(r"^(?:\*\*\* (?:Update|Add|Delete) File: |\+\+\+ (?:b/)?)(\S{1,200})", re.M)
EXIT_CODE = lazy(r"(?:return ?code|exit(?:ed with)?[ _](?:code|status))\W{1,3}(-?\d{1,3})\b", re.I)
COMMAND_KEYS = ("command", "cmd", "script")
PATH_KEYS = ("file_path", "path", "filename", "file", "notebook_path")
CHANGE_LINES = 10
READ = 8000  # characters of a command that are looked at


@dataclass(frozen=True, slots=True)
class Action:
    activity: Activity
    summary: str  # one line: the command, or the tool and its main arguments
    files: tuple[str, ...] = ()
    command: str = ""  # the start of a shell command
    change: str = ""  # the start of what an edit wrote
    purpose: str = ""  # what the agent says that a command is for


def action(tool: str, arguments: str) -> Action:
    if tool == scripts.TOOL and (nested := [_action(*call) for call in scripts.calls_in(arguments)]):
        top = max(nested, key=lambda each: RANK.index(each.activity))
        commands = "\n".join(each.command for each in nested if each.command)[:READ]
        return replace(top, summary=clip("; ".join(each.summary for each in nested), 160), command=commands)
    return _action(tool, _values(arguments))


def _action(tool: str, values: dict[str, Any]) -> Action:
    command = next((values[key] for key in COMMAND_KEYS if values.get(key)), "")
    if isinstance(command, list):  # ["bash", "-lc", "…"], or a program and its arguments
        command = str(command[-1]) if command[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, command))
    if isinstance(command, str) and command.startswith("*** Begin Patch"):  # as Codex tells a hook of `apply_patch`
        values, command = {"input": command}, ""
    paths = tuple(values[key] for key in PATH_KEYS if isinstance(values.get(key), str) and values[key])
    if command and isinstance(command, str) and not paths:
        purpose = values.get("description")
        return replace(_shell(command), purpose=purpose if isinstance(purpose, str) else "")
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", tool).lower()))
    words = {command} if isinstance(command, str) and command in TOOL_WORDS["look"] else words
    activity: Activity = next((name for name, known in TOOL_WORDS.items() if words & known), "run")
    if "editor" in words:
        activity = "edit"
    paths = paths or tuple(dict.fromkeys(PATCHED.findall(str(values.get("input", ""))[:200_000])))
    brief = [v for v in values.values() if isinstance(v, str) and v not in paths and len(v) < 200 and "\n" not in v]
    shown = [*(brief[:1] if activity != "edit" or not paths else ()), *map(_tail_of, paths[:3])]
    return Action(
        activity, clip(" ".join([tool, *shown]), 160), paths, change=_change(values) if activity == "edit" else ""
    )


def exit_code(output: str) -> re.Match[str] | None:
    """Where an output tells how its command exited. The first group is the number."""
    return EXIT_CODE.search(output[:200]) or EXIT_CODE.search(output[-200:])


def _values(arguments: str) -> dict[str, Any]:
    try:
        values = json.loads(arguments)
    except (ValueError, RecursionError):
        values = None
    return values if isinstance(values, dict) else {"input": arguments} if arguments else {}


def _change(values: dict[str, Any]) -> str:
    """The lines that an edit took out and put in, as far as its arguments show them."""
    old, new = (
        next((v for k, v in values.items() if k.startswith(p) and isinstance(v, str)), "") for p in ("old", "new")
    )
    if old or new:
        before, after = old[:READ].split("\n"), new[:READ].split("\n")
        lines = [f"-{line}" for line in before if line not in after][:4] + [f"+{x}" for x in after if x not in before]
    else:
        lines = max((v for v in values.values() if isinstance(v, str)), key=len, default="")[:READ].split("\n")
        if any(line.startswith(("@@", "*** ")) for line in lines):
            lines = [line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))]
    lines = [line.rstrip()[:160] for line in lines if line.strip("+- \t\r")]
    return "\n".join(lines[:CHANGE_LINES] + ["…"] * (len(lines) > CHANGE_LINES))


def _tail_of(path: str) -> str:
    return "/".join(["…", *path.split("/")[-3:]]) if path.startswith("/") and path.count("/") > 3 else path


def _shell(command: str) -> Action:
    lines = _without_documents(command[:200_000])[:READ]
    bare = QUOTED.sub(lambda match: match[0][1:-1] if FILE.fullmatch(match[0][1:-1]) else "''", lines)
    parts = [part for piece in re.split(r"&&|\|\||[;|\n]", bare) if (part := _program(piece))]
    top: Activity = max((activity for activity, _ in parts), key=RANK.index, default="other")
    edited = [file for activity, files in parts if activity == "edit" for file in files]
    files = [file for activity, files in parts if activity == top for file in files]
    files = PATCHED.findall(command[:200_000]) or edited or files if top == "edit" else files
    files = [file for file in files if not file.endswith((".patch", ".diff"))] or files
    summary, change = (
        re.sub(
            r"^cd [^\s;&]+ ?(?:&&|;) ?", "", " ".join(lines.replace("\\\n", "").strip().replace("\n", "; ").split())
        ),
        "",
    )
    if top == "edit" and files and (lines != command or len(summary) > 100):
        summary = "edit " + ", ".join(dict.fromkeys(map(_tail_of, files)))
        change = _change({"input": command})
    return Action(top, clip(summary, 160), tuple(dict.fromkeys(files)), command[:READ], change)


def _without_documents(command: str) -> str:
    """The lines of a command, without the bodies of its here-documents."""
    kept, until = [], None
    for line in command.split("\n"):
        if until is None:
            kept.append(line)
            opening = re.search(r"<<-? ?['\"]?([A-Za-z_]\w*)", line[:READ])
            until = opening[1] if opening else None
        elif line.strip() == until:
            until = None
    return "\n".join(kept)


def _program(piece: str) -> tuple[Activity, list[str]] | None:
    words = piece.replace("(", " ").split()
    while words and (words[0] in WRAPPERS or "=" in words[0] or words[0].isdigit()):
        words.pop(0)
    if not words or words[0] in SETUP:
        return None
    program = words[0].rpartition("/")[2]
    files = [word for word in words if len(word) < 200 and FILE.fullmatch(word)]
    if program in LOOKERS and (written := REDIRECT.findall(piece)):
        return "edit", written
    if program in EDITORS or (program in ("sed", "perl") and any(w.startswith(("-i", "-pi")) for w in words)):
        return "edit", files[-1:] if program in ("mv", "cp") else files
    if program in LOOKERS:
        return "look", files
    if program == "git":
        return next((GIT[word] for word in words[1:4] if word in GIT), "other"), files
    if program in ("rm", "mkdir", "chmod", "sleep"):
        return "other", files
    named = [word for word in words[:4] if not word.startswith("-")][:3]
    return "check" if "install" not in named and any(CHECK_WORD.search(w[-80:]) for w in named) else "run", files
