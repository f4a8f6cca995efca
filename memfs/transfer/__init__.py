"""Pulling a hub's vault into a folder, and pushing the folder's edits back.

Logs travel as lines, and the hub's copy of a line is the one that counts. Other files travel whole, and each is
compared with the version that the folder last had in step with the hub.
"""
