"""Any endpoint that speaks OpenAI's `/chat/completions`, asked for one JSON object."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from memfs.config import MachineSettings
from memfs.errors import MemfsError, ProviderError
from memfs.text.redact import redact
from memfs.text.tokens import clip
from memfs.text.unicode import encodable

if TYPE_CHECKING:
    from openai import OpenAI

CONNECT_SECONDS = 10
RETRIES = 2
MOST_TOKENS = 4096  # a reasoning model spends some of these before it replies
SET_UP = "Set MEMFS_CHAT_URL and MEMFS_CHAT_MODEL, and MEMFS_CHAT_KEY if the endpoint needs a key."
CHECK = "Check MEMFS_CHAT_URL, MEMFS_CHAT_MODEL and MEMFS_CHAT_KEY, or try again later."
TRY_AGAIN = "Try again, or choose a stronger model in MEMFS_CHAT_MODEL."
TOO_LONG = re.compile(r"context.{0,12}(?:length|size|window)|too long|too many tokens", re.I)

Schema = Mapping[str, Any]


class ReplyError(ProviderError):
    """The endpoint works, but gave nothing usable for this text. Other text may fare better."""


class CutOffError(ReplyError):
    """The text or the reply did not fit. Less text may."""


def chat_for(settings: MachineSettings) -> "Chat | None":
    """The configured model, if any. Only memfs's own settings count: OPENAI_API_KEY is not consent."""
    if not settings.chat_url and not settings.chat_model:
        return None
    if not settings.chat_url or not settings.chat_model:
        raise MemfsError("A chat model needs both a URL and a name.", SET_UP)
    if not re.match(r"https?://[^\s/\[\]]|https?://\[[\w:.]+\]", settings.chat_url):
        raise MemfsError("MEMFS_CHAT_URL is not a web address.", "Write it like http://localhost:8080/v1.")
    if not re.fullmatch(r"\d{1,6}(?:\.\d+)?", settings.chat_timeout) or not float(settings.chat_timeout):
        raise MemfsError("MEMFS_CHAT_TIMEOUT is not a number of seconds.", "Write it like 600.")
    return Chat(settings.chat_url, settings.chat_model, settings.chat_key, float(settings.chat_timeout))


def object_of(**properties: Schema) -> Schema:
    """An object's schema in the form that strict endpoints demand."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


class Chat:
    def __init__(self, url: str, model: str, key: str | None, timeout: float) -> None:
        self._url, self.model, self._key, self._timeout = url, model, key, timeout
        self._name = f"The chat model {model} at {urlsplit(url).netloc.rpartition('@')[2]}"
        # What to ask for, until the endpoint turns it down.
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_TOKENS}
        self._formats = ["json_schema", "json_object"]

    def reply(self, instructions: str, text: str, schema: Schema) -> dict[str, Any]:
        """The model's object. Few endpoints enforce `schema`, so the caller checks every field."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        try:
            choice = self._complete(messages, schema).choices[0]
            content, ending = choice.message.content, choice.finish_reason
        except (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise ProviderError(f"{self._name} did not answer with a chat completion.", CHECK) from error
        if ending == "length":
            raise CutOffError(f"{self._name} was cut off in mid-reply.", TRY_AGAIN)
        if ending == "content_filter" or getattr(choice.message, "refusal", None):
            raise ReplyError(f"{self._name} refused to reply.", TRY_AGAIN)
        if (found := _object_in(content)) is None:
            raise ReplyError(f"{self._name} did not reply with valid JSON.", TRY_AGAIN)
        return found

    def unusable(self) -> ReplyError:
        return ReplyError(f"{self._name} replied with JSON of another shape than was asked for.", TRY_AGAIN)

    def _complete(self, messages: Any, schema: Schema) -> Any:
        import openai

        while True:
            options = self._options | self._format(schema)
            try:
                return self._client.chat.completions.create(model=self.model, messages=messages, **options)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if TOO_LONG.search(str(error)):
                    raise CutOffError(f"{self._name} has too small a context.", "Give it 8,192 tokens.") from error
                if not self._concede(str(error)):
                    raise ReplyError(self._failure(error), CHECK) from error
            except openai.APITimeoutError as error:
                hint = "Check that it is running, or allow more seconds in MEMFS_CHAT_TIMEOUT."
                raise ProviderError(f"{self._name} timed out.", hint) from error
            except openai.OpenAIError as error:
                raise ProviderError(self._failure(error), CHECK) from error

    def _format(self, schema: Schema) -> dict[str, Any]:
        if not self._formats:
            return {}
        strict = {"json_schema": {"name": "reply", "strict": True, "schema": schema}}
        return {"response_format": {"type": self._formats[0]} | (strict if self._formats[0] == "json_schema" else {})}

    def _concede(self, complaint: str) -> bool:
        """Give up the option that the endpoint names: each server takes a different subset."""
        if "max_tokens" in complaint and "max_tokens" in self._options:
            del self._options["max_tokens"]
            if "max_completion_tokens" in complaint:
                self._options["max_completion_tokens"] = 4 * MOST_TOKENS
        elif "temperature" in complaint and "temperature" in self._options:
            del self._options["temperature"]
        elif self._formats and re.search(r"response_format|json_object|schema|grammar", complaint, re.I):
            del self._formats[0]
        else:
            return False
        return True

    def _failure(self, error: Exception) -> str:
        said = redact(str(error).replace(self._key or "\0", "[key]"))
        return f"{self._name} failed: {clip(said, 160).rstrip('.')}."

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        # Left to itself, the client sends any endpoint the OpenAI key and account in the environment.
        client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            default_headers={"Authorization": f"Bearer {self._key or 'none'}"},
            timeout=openai.Timeout(self._timeout, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
        )
        client.organization = client.project = None
        return client


def _object_in(content: object) -> dict[str, Any] | None:
    """Models wrap their JSON in fences, and some think aloud first."""
    text = content.rpartition("</think>")[2] if isinstance(content, str) else ""
    try:
        found = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def field(item: object, name: str) -> str:
    """A text field of a model's reply, on one line and fit to store. Anything else is empty."""
    value = item.get(name) if isinstance(item, dict) else None
    return " ".join(redact(encodable(value)).split()) if isinstance(value, str) else ""
