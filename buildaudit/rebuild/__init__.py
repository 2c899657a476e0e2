"""One way to rebuild: a plan, the kit that carries it out, and the engines that run it."""
