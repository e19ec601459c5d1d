"""Trackers, and the tickets that branches and commits name."""
