"""Rebuilds a build with the packages that it had, and compares the result with the original."""
