"""One audit of a package's builds in several chroots."""
