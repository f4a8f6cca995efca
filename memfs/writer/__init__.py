"""A model reads conversations, checks its own lines and arranges pages. memfs decides what counts."""
