"""`memfs serve`: the HTTP API, MCP over HTTP, the dashboard and the proxy, for one vault or a team's many.

Every door reaches a vault through the request's `Access`, and through nothing else.
"""
