"""From the bytes of logs to a `Build`."""
