"""Answers about the code: search, outlines, references, routes and tables."""
