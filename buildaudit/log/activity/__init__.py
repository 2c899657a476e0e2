"""What the build's own output shows it doing."""
