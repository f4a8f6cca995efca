"""Chat and embedding models, local or behind an endpoint."""
