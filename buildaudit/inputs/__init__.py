"""Where builds come from: files, folders, snapshots and build services."""
