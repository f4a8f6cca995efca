"""Where the secrets in a text are. `patterns.toml` says what they look like, and `memfs.text.redact` replaces them."""
