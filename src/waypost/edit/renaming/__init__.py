"""Renaming a definition: what is certain is rewritten, and what is not is named."""
