"""Choosing the chat model. Only memfs's own settings count: OPENAI_API_KEY, or an installed client, is not consent."""

import os
import re
import shlex

from memfs.config import MachineSettings
from memfs.errors import MemfsError
from memfs.providers.chat import Chat
from memfs.providers.chat_command import ClaudeChat, CodexChat, CommandChat
from memfs.providers.chat_endpoint import EndpointChat

CLAUDE_MODEL = "sonnet"
JOB_PATIENCE = 3  # times `chat_timeout`: a job's reply is far longer than an answer
SET_UP = "Set MEMFS_CHAT_URL and MEMFS_CHAT_MODEL, and MEMFS_CHAT_KEY if the endpoint needs a key."


def chat_for(settings: MachineSettings) -> Chat | None:
    """For `ask`: the endpoint if there is one, and else the writer's model."""
    return _chat("endpoint" if settings.chat_url or settings.chat_model else settings.chosen_writer, settings, 1)


def writer_for(settings: MachineSettings) -> Chat | None:
    """None where no writer is chosen, or an agent pulls the jobs."""
    return _chat(settings.chosen_writer, settings, JOB_PATIENCE)


def _chat(name: str | None, settings: MachineSettings, patience: int) -> Chat | None:
    if name in (None, "agent"):
        return None
    timeout = patience * _timeout(settings)
    if name == "claude":
        return ClaudeChat(settings.writer_model or CLAUDE_MODEL, timeout)
    if name == "codex":
        return CodexChat(settings.writer_model, timeout)
    return CommandChat(_command(settings), "command", timeout) if name == "command" else _endpoint(settings, timeout)


def _endpoint(settings: MachineSettings, timeout: float) -> Chat:
    if not settings.chat_url or not settings.chat_model:
        raise MemfsError("A chat model needs both a URL and a name.", SET_UP)
    if not re.match(r"https?://[^\s/\[\]]|https?://\[[\w:.]+\]", settings.chat_url):
        raise MemfsError("MEMFS_CHAT_URL is not a web address.", "Write it like http://localhost:8080/v1.")
    return EndpointChat(settings.chat_url, settings.chat_model, settings.chat_key, timeout)


def _command(settings: MachineSettings) -> list[str]:
    hint = "Set MEMFS_WRITER_COMMAND to a program that reads a prompt and prints a reply."
    line = settings.writer_command or ""
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise MemfsError(f"The writer's command cannot be read: {str(error).lower()}.", hint) from error
    if not words:
        raise MemfsError("The writer `command` has no command.", hint)
    return words


def _timeout(settings: MachineSettings) -> float:
    if not re.fullmatch(r"\d{1,6}(?:\.\d+)?", settings.chat_timeout) or not float(settings.chat_timeout):
        raise MemfsError("MEMFS_CHAT_TIMEOUT is not a number of seconds.", "Write it like 600.")
    return float(settings.chat_timeout)
