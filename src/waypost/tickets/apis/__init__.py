"""The code in which trackers differ."""
