"""Plain functions over text: ids, times, tokens, secrets and Markdown."""
