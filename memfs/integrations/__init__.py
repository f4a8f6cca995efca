"""Ways in for agents and frameworks: hooks, the settings that register them, and adapters."""
