"""Markdown, whoever wrote it: blocks, front matter, what a line says, and escaping."""
