"""Answers that only rebuilding can give: `prove` and `bisect`."""
