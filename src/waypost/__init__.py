"""Handoff and reviewed memory for AI coding agents."""

__version__ = "0.1.0"
