"""Audit, diff and reproduce RPM builds from their logs. The public API is `buildaudit.api`."""

__version__ = "0.1.0"
