"""Attached folders: their history, their documents, their wiki and their code."""
