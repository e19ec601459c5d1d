"""The schema's history. A released migration never changes."""
