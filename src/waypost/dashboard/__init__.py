"""The dashboard: a door for a person in a browser."""
