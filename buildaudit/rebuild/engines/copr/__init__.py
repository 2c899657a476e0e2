"""The engine that builds on COPR's builders."""

from buildaudit.rebuild.engines.copr.engine import Copr

__all__ = ["Copr"]
