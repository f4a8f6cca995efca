"""A model behind a program: Claude Code, Codex, or any command. The program signs in by itself."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from memfs.errors import ProviderError
from memfs.providers.chat import (
    LATER,
    TOO_LONG,
    Chat,
    CutOffError,
    LimitError,
    ReplyError,
    Schema,
    SlowError,
    field,
    object_in,
)
from memfs.text.redact import redact
from memfs.text.tokens import clip

LIMIT = re.compile(
    r"\b429\b|(?:rate|usage|session|weekly|spend\w*)[ _-]limit|hit your limit|limit reached|quota|credit", re.I
)
# Its hooks must not capture the job. Claude Code would retry a limit in silence, and some versions refuse to start
# where a hook has passed CLAUDECODE on.
QUIET = {"MEMFS_CAPTURE": "off", "CLAUDE_CODE_MAX_RETRIES": "0", "CLAUDECODE": ""}
CLAUDE_FLAGS = (
    "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
    "--output-format", "json",
)  # fmt: skip
CODEX_FLAGS = (
    "exec", "--skip-git-repo-check", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules",
    "-s", "read-only", "--disable", "hooks", "--disable", "shell_tool",
)  # fmt: skip


class CommandChat(Chat):
    """It reads a prompt on standard input, and prints a reply."""

    def __init__(self, command: Sequence[str], model: str, timeout: float) -> None:
        super().__init__(model, f"The command {Path(command[0]).name}")
        self._command, self._timeout = command, timeout

    def _answer(self, instructions: str, text: str, schema: Schema) -> str:
        with TemporaryDirectory(prefix="memfs-job-") as folder:
            done = self._run([], f"{instructions}\n\n{text}\n\nThe reply's JSON schema: {json.dumps(schema)}\n", folder)
        if done.returncode:
            raise self._failure(done, done.stderr or done.stdout)
        return done.stdout

    def _run(self, arguments: Sequence[str], prompt: str, folder: str) -> "subprocess.CompletedProcess[str]":
        """In an empty folder, so that a client finds no project's instructions, and has no files to read."""
        if not (program := shutil.which(Path(self._command[0]).expanduser())):
            raise ProviderError(f"{self._name} was not found.", "Install it, or choose another writer.")
        try:
            process = subprocess.Popen(
                [Path(program).absolute(), *self._command[1:], *arguments], stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder, env=os.environ | QUIET,
                start_new_session=True, encoding="utf-8", errors="replace",
            )  # fmt: skip
        except OSError as error:
            raise ProviderError(f"{self._name} cannot be run: {error.strerror}.", "Mend it.") from error
        with process:
            try:
                output, complaint = process.communicate(prompt, self._timeout)
            except subprocess.TimeoutExpired as error:
                hint = "Check that it works, or allow more seconds in MEMFS_CHAT_TIMEOUT."
                raise SlowError(f"{self._name} timed out.", hint) from error
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, output, complaint)

    def _failure(self, done: "subprocess.CompletedProcess[str]", said: str) -> ProviderError:
        told = clip(redact(said[-2000:]), 200).rstrip(".") or f"it ended with code {done.returncode}"
        cause = f"{self._name} failed: {told}."
        if LIMIT.search(said[-2000:]):
            return LimitError(cause, LATER)
        kind = CutOffError if TOO_LONG.search(said[-2000:]) else ReplyError
        return kind(cause, "Check that it works by itself, and is signed in.")


class ClaudeChat(CommandChat):
    def __init__(self, model: str, timeout: float) -> None:
        super().__init__(["claude", *CLAUDE_FLAGS, "--model", model], f"claude {model}", timeout)

    def _answer(self, instructions: str, text: str, schema: Schema) -> str:
        with TemporaryDirectory(prefix="memfs-job-") as folder:
            done = self._run(["--system-prompt", instructions, "--json-schema", json.dumps(schema)], text, folder)
        result = object_in(done.stdout) or {}
        cached = ("cache_creation_input_tokens", "cache_read_input_tokens")
        self._count(result.get("usage"), "input_tokens", "output_tokens", *cached)
        if done.returncode or result.get("is_error"):
            raise self._failure(done, field(result, "result") or done.stderr or field(result, "subtype"))
        return json.dumps(found) if (found := result.get("structured_output")) else str(result.get("result"))


class CodexChat(CommandChat):
    def __init__(self, model: str | None, timeout: float) -> None:
        chosen = ["--model", model] if model else []
        super().__init__(["codex", *CODEX_FLAGS, *chosen], f"codex {model or ''}".strip(), timeout)

    def _answer(self, instructions: str, text: str, schema: Schema) -> str:
        with TemporaryDirectory(prefix="memfs-job-") as folder:
            (path := Path(folder, "schema.json")).write_text(json.dumps(schema), encoding="utf-8")
            done = self._run(["--output-schema", str(path), "-"], f"{instructions}\n\n{text}", folder)
        reply, complaint, failed = "", "", bool(done.returncode)
        for event in filter(None, map(object_in, done.stdout.split("\n"))):
            self._count(event.get("usage"), "input_tokens", "output_tokens")
            if event.get("type") == "item.completed" and field(event.get("item"), "type") == "agent_message":
                reply = str(event["item"].get("text"))
            complaint = field(event.get("error"), "message") or field(event, "message") or complaint
            failed |= event.get("type") == "turn.failed"
        if failed:
            raise self._failure(done, complaint or done.stderr)
        return reply
