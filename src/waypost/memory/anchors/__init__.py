"""Tying a claim to the statements that it rests on, and telling when they change."""
