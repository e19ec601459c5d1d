"""Readers for the session records that clients keep in the home folder."""
