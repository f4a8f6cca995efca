"""The wire formats that get memory, by their paths."""

from memfs.server.proxy.apis.base import Api, Raw, Reply
from memfs.server.proxy.apis.chat import Chat
from memfs.server.proxy.apis.messages import Messages
from memfs.server.proxy.apis.responses import Responses

APIS: dict[str, Api] = {"/v1/chat/completions": Chat(), "/v1/responses": Responses(), "/v1/messages": Messages()}

__all__ = ["APIS", "Api", "Raw", "Reply"]
