"""Reads a package's sources in memory, and finds what the parts that a build reached ask for."""
