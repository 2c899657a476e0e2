"""Finds packages that have left their repos."""

from buildaudit.sources.recover.search import Recovered, Recovery

__all__ = ["Recovered", "Recovery"]
