"""Checks on the running app."""
