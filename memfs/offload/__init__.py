"""Short-term memory: tool output goes to the vault, and a small canvas stays in the context."""
