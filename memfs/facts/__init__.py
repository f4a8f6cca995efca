"""Supersession and time, as pure decisions."""
