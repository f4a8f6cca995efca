"""A hub on PostgreSQL. The database holds every vault's files, and a replica works on disposable copies of them.

`copy` keeps one in step, between the `manifest` of what it has and the `tables` of what there is.
"""
