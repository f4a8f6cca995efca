"""From raw events to claims."""
