"""The wiki's jobs: plan a project's pages, write each from its sources, and check every paragraph."""

from memfs.writer.wiki.stages import wiki_jobs, wiki_stages

__all__ = ["wiki_jobs", "wiki_stages"]
