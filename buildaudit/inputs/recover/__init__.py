"""Finds packages that have left their repos."""

from buildaudit.inputs.recover.search import Recovered, Recovery

__all__ = ["Recovered", "Recovery"]
