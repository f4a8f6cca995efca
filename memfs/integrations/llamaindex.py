"""A LlamaIndex memory that stores every message in the vault, and adds the persona and recall to what is sent."""

import uuid
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from memfs.errors import MemfsError
from memfs.importers.messages import from_each
from memfs.memory import Memory, workspace_of
from memfs.records import Conversation
from memfs.text.tags import tagged
from memfs.text.tokens import estimate_tokens

try:
    from llama_index.core.base.llms.types import ChatMessage, MessageRole, TextBlock, ToolCallBlock
    from llama_index.core.bridge.pydantic import Field, PrivateAttr
    from llama_index.core.memory import BaseMemory
except ImportError as error:
    raise ImportError("This adapter needs LlamaIndex. Install the extra: memfs-vault[llamaindex].") from error

__all__ = ["MemfsMemory"]


@dataclass
class _Turn:
    message: ChatMessage
    ids: tuple[str, ...]  # of its events, and then of what was recalled for it
    added: str | None = None  # fixed once it is sent, so that the provider's prompt cache keeps working

    def sent(self) -> ChatMessage:
        blocks = [TextBlock(text=self.added + "\n\n")] if self.added else []
        return self.message.model_copy(update={"blocks": [*blocks, *self.message.blocks]})


class MemfsMemory(BaseMemory):
    """With the name of a stored `session`, it goes on from that conversation's messages."""

    session: str = Field(default_factory=lambda: f"llamaindex-{uuid.uuid4()}")
    budget: int = Field(default=1000, gt=0, description="Tokens of recall for each of the user's messages.")
    token_limit: int = Field(default=30_000, gt=0, description="Past this, the older half of the view is dropped.")

    _memory: Memory = PrivateAttr()
    _turns: list[_Turn] = PrivateAttr(default_factory=list)
    _start: int = PrivateAttr(default=0)  # the first turn in view
    _greeted: bool = PrivateAttr(default=False)

    def __init__(self, memory: Memory, **settings: Any) -> None:
        super().__init__(**settings)
        self._memory = memory
        workspace_of(memory).sync_pages()
        events = workspace_of(memory).store.index.events.of_session(self.session)
        said = (event for event in events if event.kind == "message")
        self._turns = [_Turn(ChatMessage(role=event.role, content=event.text), (event.id,)) for event in said]

    @classmethod
    def class_name(cls) -> str:
        return "MemfsMemory"

    @classmethod
    def from_defaults(cls, memory: Memory | None = None, **kwargs: Any) -> Self:
        if memory is None:
            raise MemfsError("MemfsMemory needs an open vault.", "Pass memory=Memory.init(path).")
        return cls(memory, **kwargs)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        self._make_room(self.token_limit - int(kwargs.get("initial_token_count") or 0))
        view = self._turns[self._start :]
        if view and view[-1].message.role == MessageRole.USER and view[-1].added is None:
            self._recall_for(view[-1], input or view[-1].message.content or "", view)
        return [turn.sent() for turn in view]

    def get_all(self) -> list[ChatMessage]:
        return [turn.message for turn in self._turns]

    def put(self, message: ChatMessage) -> None:
        self._turns.append(_Turn(message, tuple(self._memory.add([_as_dict(message)], self.session))))

    def set(self, messages: list[ChatMessage]) -> None:
        """Callers pass the whole history with each turn, so only what is new in it is stored."""
        groups = from_each(map(_as_dict, messages))
        whole = Conversation(session=self.session, messages=tuple(piece for group in groups for piece in group))
        ids = iter(workspace_of(self._memory).add(whole, resent=True))
        turns = [_Turn(each, tuple(islice(ids, len(group)))) for each, group in zip(messages, groups, strict=True)]
        if messages[: len(self._turns)] != self.get_all():
            self.reset()
        self._turns += turns[len(self._turns) :]

    def reset(self) -> None:
        """Start with an empty view. The vault keeps what was said."""
        self._turns, self._start, self._greeted = [], 0, False

    def _recall_for(self, turn: _Turn, query: str, view: list[_Turn]) -> None:
        persona = "" if self._greeted else self._memory.persona()
        found = self._memory.recall(query, self.budget, exclude=[id for each in view for id in each.ids])
        blocks = {"persona": persona if "\n- " in persona else "", "recall": found.text if found.hits else ""}
        turn.added = "\n".join(tagged(name, text) for name, text in blocks.items() if text)
        turn.ids += tuple(hit.id for hit in found.hits)
        self._greeted = self._greeted or bool(blocks["persona"])

    def _make_room(self, limit: int) -> None:
        """Cut rarely and by much, and only before a user's message, so that no result loses its call."""
        sizes = [estimate_tokens(f"{turn.added}{_as_dict(turn.message)}") for turn in self._turns[self._start :]]
        if (left := sum(sizes)) <= limit:
            return
        for at, size in enumerate(sizes, self._start):
            if self._turns[at].message.role == MessageRole.USER and at > self._start:
                self._start, self._greeted = at, False
                if left <= limit // 2:
                    return
            left -= size


def _as_dict(message: ChatMessage) -> dict[str, Any]:
    extra = message.additional_kwargs
    calls = [
        {"id": block.tool_call_id, "name": block.tool_name, "arguments": block.tool_kwargs}
        for block in message.blocks
        if isinstance(block, ToolCallBlock)
    ]
    return {
        "role": "assistant" if message.role == MessageRole.CHATBOT else message.role.value,
        "content": message.content or "",
        "tool_calls": calls or extra.get("tool_calls"),
        "tool_call_id": extra.get("tool_call_id"),
    }
