"""The language server: a door for editors."""
