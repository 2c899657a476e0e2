"""A dist-git checkout: its spec, its sources, its history and the results that mock left in it."""
