"""`sync`: exchanging memories, pages and proposals with the team server."""
