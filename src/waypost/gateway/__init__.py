"""The door for an agent that can only write files."""
