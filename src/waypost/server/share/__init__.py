"""The server that `share start` runs."""
