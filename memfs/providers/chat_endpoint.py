"""Any endpoint that speaks OpenAI's `/chat/completions`."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from memfs.errors import ProviderError
from memfs.providers.chat import (
    LATER,
    TOO_LONG,
    TRY_AGAIN,
    Chat,
    CutOffError,
    LimitError,
    ReplyError,
    Schema,
    SlowError,
)
from memfs.providers.openai_client import client_for
from memfs.text.redact import redact
from memfs.text.tokens import clip

if TYPE_CHECKING:
    from openai import OpenAI

RETRIES = 2
MOST_TOKENS = 16_000  # a reasoning model spends most of these before it replies
CHECK = "Check MEMFS_CHAT_URL, MEMFS_CHAT_MODEL and MEMFS_CHAT_KEY, or try again later."


class EndpointChat(Chat):
    def __init__(self, url: str, model: str, key: str | None, timeout: float) -> None:
        super().__init__(model, f"The chat model {model} at {urlsplit(url).netloc.rpartition('@')[2]}")
        self._url, self._key, self._timeout = url, key, timeout
        # What to ask for, until the endpoint turns it down.
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_TOKENS}
        self._formats = ["json_schema", "json_object"]

    def _answer(self, instructions: str, text: str, schema: Schema) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        try:
            completion = self._complete(messages, schema)
            choice = completion.choices[0]
            content, ending = choice.message.content, choice.finish_reason
        except (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise ProviderError(f"{self._name} did not answer with a chat completion.", CHECK) from error
        self._count(getattr(completion.usage, "__dict__", None), "prompt_tokens", "completion_tokens")
        if ending == "length":
            raise CutOffError(f"{self._name} was cut off in mid-reply.", TRY_AGAIN)
        if ending == "content_filter" or getattr(choice.message, "refusal", None):
            raise ReplyError(f"{self._name} refused to reply.", TRY_AGAIN)
        return content if isinstance(content, str) else ""

    def _complete(self, messages: Any, schema: Schema) -> Any:
        import openai

        while True:
            options = self._options | self._format(schema)
            try:
                return self._client.chat.completions.create(model=self.model, messages=messages, **options)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if self._concede(str(error)):
                    continue
                if TOO_LONG.search(str(error)):
                    hint = "Give it 32,768 tokens, or lower MEMFS_WRITER_JOB_TOKENS."
                    raise CutOffError(f"{self._name} has too small a context.", hint) from error
                raise ReplyError(self._failure(error), CHECK) from error
            except openai.APITimeoutError as error:
                hint = "Check that it is running, or allow more seconds in MEMFS_CHAT_TIMEOUT."
                raise SlowError(f"{self._name} timed out.", hint) from error
            except openai.OpenAIError as error:
                if getattr(error, "status_code", None) in (402, 429):
                    raise LimitError(self._failure(error), LATER) from error
                raise ProviderError(self._failure(error), CHECK) from error

    def _format(self, schema: Schema) -> dict[str, Any]:
        if not self._formats:
            return {}
        strict = {"json_schema": {"name": "reply", "strict": True, "schema": schema}}
        return {"response_format": {"type": self._formats[0]} | (strict if self._formats[0] == "json_schema" else {})}

    def _concede(self, complaint: str) -> bool:
        """Give up the option that the endpoint names: each server takes a different subset."""
        # Some servers count the room for the reply against the context.
        if "max_tokens" in self._options and ("max_tokens" in complaint or str(MOST_TOKENS) in complaint):
            del self._options["max_tokens"]
            if "max_completion_tokens" in complaint and not TOO_LONG.search(complaint):
                self._options["max_completion_tokens"] = MOST_TOKENS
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
        return client_for(self._url, self._key, self._timeout, RETRIES)
