"""Ranked search over the index."""
