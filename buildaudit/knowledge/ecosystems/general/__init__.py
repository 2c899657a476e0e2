"""What holds for builds in any language."""
