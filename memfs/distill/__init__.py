"""From raw events to claims, by rules that need no model."""
