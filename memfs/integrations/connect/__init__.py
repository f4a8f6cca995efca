"""Registering memfs in a client's settings, and taking it out again."""
