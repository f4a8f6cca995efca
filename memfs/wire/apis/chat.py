"""OpenAI's chat completions. Of several choices, the first is the reply."""

from collections.abc import Sequence
from typing import Any

from memfs.wire.apis.base import Api, Reply
from memfs.wire.messages import Raw

TEXTS = ("content", "refusal", "reasoning_content", "reasoning")  # the fields that grow as a reply streams
BREAK = "\n\n"


class Chat(Api):
    name = "openai"

    def reply(self, hiding: bool) -> Reply:
        return ChatReply(self, hiding)

    def tool(self, name: str, description: str, schema: Raw) -> Raw:
        return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}

    def call(self, part: Raw) -> tuple[str, Any] | None:
        if "role" in part:
            return None
        body = part.get("function") or part.get("custom") or {}
        return body.get("name") or "", body.get("arguments") or ""

    def parts(self, messages: Sequence[Raw]) -> list[Raw]:
        heads = ({key: value for key, value in message.items() if key != "tool_calls"} for message in messages)
        return [part for head, m in zip(heads, messages, strict=True) for part in (head, *(m.get("tool_calls") or ()))]

    def said(self, parts: Sequence[Raw]) -> list[Raw]:
        message: Raw = {"role": "assistant", "content": None}
        for head in (part for part in parts if "role" in part):
            message |= {key: value for key, value in head.items() if value and key != "annotations"} | {
                key: message[key] + (head.get(key) or "") for key in TEXTS if isinstance(message.get(key), str)
            }
        calls = [part for part in parts if "role" not in part]
        return [message | {"tool_calls": calls} if calls else message]

    def results(self, calls: Sequence[Raw], texts: Sequence[str]) -> list[Raw]:
        pairs = zip(calls, texts, strict=True)
        return [{"role": "tool", "tool_call_id": call.get("id"), "content": text} for call, text in pairs]

    def size(self, parts: Sequence[Raw]) -> Any:
        return {key: len(text) for part in parts[:1] for key in TEXTS if isinstance(text := part.get(key), str)}

    def cut(self, parts: list[Raw], sizes: Sequence[Any]) -> list[list[Raw]] | None:
        head, rounds = dict(parts[0]), []
        if self.size(parts).get("content", 0) != sum(size.get("content", 0) for size in sizes):
            return None
        for size in sizes[:-1]:
            texts = {key: text for key in size if isinstance(text := head.get(key), str)}
            rounds.append([{"role": "assistant"} | {key: text[: size[key]] for key, text in texts.items()}])
            head |= {key: text[size[key] :] for key, text in texts.items()}
        return [*rounds, [head, *parts[1:]]]

    def error_event(self, error: Raw) -> tuple[bytes, Raw]:
        return b"", error


class ChatReply(Reply):
    def next_round(self) -> None:
        super().next_round()
        self._places: dict[Any, int] = {}  # of the calls among the parts, by their index in the stream

    def event(self, data: Raw) -> Raw | None:
        self.id = self.id or data.get("id") or ""
        self._usage = data.get("usage") or self._usage
        if self.continues:
            return None
        choice = next((choice for choice in data.get("choices") or () if not choice.get("index")), None)
        shown = self._choice(choice) if choice else None
        if not self.hiding or (shown == choice and not self._later):
            return data
        changed = data | ({"choices": [shown]} if shown else {}) | ({"id": self.id} if "id" in data else {})
        if self.continues:
            changed.pop("usage", None)
        return self._billed(changed)

    def whole(self, data: Raw) -> Raw:
        choice, self._usage = data["choices"][0], data.get("usage")
        self.parts += self.api.parts([{"role": "assistant"} | choice["message"]])
        reason = self._finish(choice.get("finish_reason"))[0]
        if not (self._later or self.own_calls):
            return data
        message = {key: value for key, value in choice["message"].items() if key != "tool_calls"}
        message |= self.api.said(self.visible())[0]
        return self._billed(data | {"choices": [choice | {"message": message, "finish_reason": reason}]})

    def _choice(self, choice: Raw) -> Raw:
        delta = dict(choice.get("delta") or {})
        if not self.parts:
            self.parts.append({"role": "assistant"})
        _grow(self.parts[0], {key: value for key, value in delta.items() if key not in ("role", "tool_calls")})
        if pieces := delta.get("tool_calls"):
            delta["tool_calls"] = [shown for piece in pieces if (shown := self._call(piece))]
            if not delta["tool_calls"]:
                del delta["tool_calls"]
        if self._later:
            delta.pop("role", None)
        shown = choice | {"delta": delta} if delta != (choice.get("delta") or {}) else choice
        if choice.get("finish_reason"):
            reason, gap = self._finish(choice["finish_reason"])
            shown = shown | {"finish_reason": reason}
            shown |= {"delta": delta | {"content": (delta.get("content") or "") + gap}} if gap else {}
        return shown

    def _call(self, piece: Raw) -> Raw | None:
        """Some servers give no index, or the same one to every call: then a new id begins a new call."""
        index = piece.get("index")
        place = self._places.get(index)
        if place is None or (piece.get("id") and self.parts[place].get("id") not in (None, piece["id"])):
            place = self._places[index] = len(self.parts)
            self.parts.append({})
            self._number(place, piece, 0)
        _grow(self.parts[place], {key: value for key, value in piece.items() if key != "index"})
        number = self._shown[place]
        return None if number is None else piece if index is None else piece | {"index": number}

    def _finish(self, reason: str | None) -> tuple[str | None, str]:
        """The reason that the client gets, and what parts this round's words from the next one's."""
        self.complete, self._cut_short = True, reason in ("length", "content_filter")
        if not self.continues:
            return "stop" if reason == "tool_calls" and self.own_calls and not self._calls_client() else reason, ""
        words = self.parts[0].get("content")
        gap = BREAK if isinstance(words, str) and words[-1:].strip() else ""
        _grow(self.parts[0], {"content": gap})
        return None, gap


def _grow(whole: Raw, delta: Raw) -> None:
    for key, value in delta.items():
        known = whole.get(key)
        if isinstance(value, dict):
            whole[key] = known if isinstance(known, dict) else {}
            _grow(whole[key], value)
        elif isinstance(value, str | list) and type(known) is type(value) and key not in ("id", "type", "name"):
            whole[key] = known + value  # type: ignore[operator]
        elif value or (key == "arguments" and known is None):
            whole[key] = value
