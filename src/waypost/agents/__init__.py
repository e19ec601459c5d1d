"""Connecting coding clients to a project, checking the connection, and undoing it."""
