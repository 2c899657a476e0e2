"""What each command says, as a `Report` that every format can draw."""
