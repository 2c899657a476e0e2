"""Facts about the RPM world. Each stands here once, and the layers above ask for it."""
