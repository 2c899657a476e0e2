"""The old home of `mention_of`."""

from buildaudit.knowledge.mentions import mention_of

__all__ = ["mention_of"]
