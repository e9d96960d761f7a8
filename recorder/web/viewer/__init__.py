"""The local viewer that `open` starts."""
