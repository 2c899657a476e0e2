"""Kits that rebuild a build with the packages that it had, and running them."""
