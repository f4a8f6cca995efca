"""Jinja templates for pages and prompts. A vault overrides one by its name in `memfs-templates/`."""
