"""A buildroot's dependencies without metadata, from the clues in its log."""
