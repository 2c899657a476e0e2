"""Repositories' metadata, and what it tells of a buildroot."""
