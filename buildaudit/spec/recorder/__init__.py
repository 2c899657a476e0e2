"""Puts the recorder into a spec."""
