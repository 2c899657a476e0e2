"""What differs between two builds, and which difference most likely matters."""
