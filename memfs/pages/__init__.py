"""Markdown pages: planning, rendering, reading back and merging."""
