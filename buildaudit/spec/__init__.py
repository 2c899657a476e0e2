"""Spec files: their BuildRequires for one chroot, and edits to them."""
