"""Requests and replies of the three APIs, by their paths."""

from memfs.wire.apis.base import Api, Reply
from memfs.wire.apis.chat import Chat
from memfs.wire.apis.messages import Messages
from memfs.wire.apis.responses import Responses

APIS: dict[str, Api] = {"/v1/chat/completions": Chat(), "/v1/responses": Responses(), "/v1/messages": Messages()}

__all__ = ["APIS", "Api", "Reply"]
