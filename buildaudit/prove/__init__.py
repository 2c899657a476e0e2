"""Settles by rebuilding which BuildRequires can go."""
