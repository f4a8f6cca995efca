"""The `openai` client, set up for an endpoint that may be anyone's."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openai import OpenAI

CONNECT_SECONDS = 10


def client_for(url: str, key: str | None, timeout: float, retries: int, *, past_limits: bool = False) -> "OpenAI":
    """Only with `past_limits` is a call that met a rate limit tried again."""
    import openai

    def stop_at_limit(response: Any) -> None:
        if response.status_code == 429 and not past_limits:
            response.headers["x-should-retry"] = "false"

    # Left to itself, the client sends any endpoint the OpenAI key and account in the environment.
    client = openai.OpenAI(
        base_url=url,
        api_key=key or "none",
        # The endpoint may be memfs's own proxy.
        default_headers={"Authorization": f"Bearer {key or 'none'}", "X-Memfs-Capture": "off", "X-Memfs-Recall": "off"},
        timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
        max_retries=retries,
        http_client=openai.DefaultHttpxClient(event_hooks={"response": [stop_at_limit]}),
    )
    client.organization = client.project = None
    return client
