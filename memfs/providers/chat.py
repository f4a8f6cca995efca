"""A model that is asked for one JSON object: at an endpoint, in a coding client, or behind any command."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from memfs.errors import ProviderError
from memfs.markdown.escape import printable
from memfs.text.redact import redact
from memfs.text.tokens import estimate_tokens, one_line
from memfs.text.unicode import encodable

TRY_AGAIN = "Try again, or choose a stronger model."
LATER = "Try again when the limit has lifted."
TOO_LONG = re.compile(r"context.{0,12}(?:length|size|window)|too long|too many tokens", re.I)

Schema = Mapping[str, Any]
TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}


class ReplyError(ProviderError):
    """The model gave nothing usable for this text. Other text may fare better."""


class CutOffError(ReplyError):
    """The text or the reply did not fit. Less text may."""


class SlowError(ProviderError):
    """No reply came in time. The model may be down, or this text too much for it."""


class LimitError(ProviderError):
    """A rate limit, or a plan or credit that is used up."""


class Chat(ABC):
    def __init__(self, model: str, name: str) -> None:
        self.model, self._name = model, name
        self.spent = 0  # tokens in and out: as the provider counts them, or else estimated

    def reply(self, instructions: str, text: str, schema: Schema) -> dict[str, Any]:
        """The model's object. Few providers enforce `schema`, so the caller checks every field."""
        before, content = self.spent, ""
        try:
            content = self._answer(instructions, text, schema)
        except (ReplyError, SlowError):
            self._estimate(before, instructions + text)
            raise
        self._estimate(before, instructions + text + content)
        if (found := object_in(content)) is None:
            raise ReplyError(f"{self._name} did not reply with valid JSON.", TRY_AGAIN)
        return found

    def unusable(self) -> ReplyError:
        return ReplyError(f"{self._name} replied with JSON of another shape than was asked for.", TRY_AGAIN)

    @abstractmethod
    def _answer(self, instructions: str, text: str, schema: Schema) -> str: ...

    def _count(self, usage: object, *names: str) -> None:
        counts = (usage.get(name) for name in names) if isinstance(usage, dict) else ()
        self.spent += sum(count for count in counts if isinstance(count, int) and count > 0)

    def _estimate(self, before: int, text: str) -> None:
        if self.spent == before:
            self.spent += estimate_tokens(text)


def object_of(**properties: Schema) -> Schema:
    """An object's schema in the form that strict endpoints demand."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: Schema) -> Schema:
    """With no `maxItems`, which Anthropic's structured outputs refuse."""
    return {"type": "array", "items": item}


def one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": list(choices)}


def object_in(content: str) -> dict[str, Any] | None:
    """Models wrap their JSON in fences, and some think aloud first."""
    text = content if content.lstrip().startswith("{") else content.rpartition("</think>")[2]
    try:
        found = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def field(item: object, name: str) -> str:
    """A text field of a model's reply, on one line and fit to store. Anything else is empty."""
    value = item.get(name) if isinstance(item, dict) else None
    return one_line(printable(one_line(redact(encodable(value))))) if isinstance(value, str) else ""


def items(item: object, name: str) -> list[Any]:
    """A list field of a model's reply. Anything else is empty."""
    value = item.get(name) if isinstance(item, dict) else None
    return value if isinstance(value, list) else []
