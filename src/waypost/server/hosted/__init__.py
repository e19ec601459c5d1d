"""What an agent with a key and no checkout can ask of the team server."""
