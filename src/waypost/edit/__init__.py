"""Edits that keep every other byte, and can be undone."""
