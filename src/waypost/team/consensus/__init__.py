"""Telling the team what this checkout found at its commit, and hearing what the others found."""
