"""The index: all SQL. It is a cache of the vault's files, so any doubt about it is settled by rebuilding it."""
