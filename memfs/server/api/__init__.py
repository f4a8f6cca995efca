"""The routes under `/api`. Each is thin: it takes a view of one vault from `Access`, and calls one verb."""
