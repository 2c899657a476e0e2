"""Finds by rebuilding which change broke a build."""
