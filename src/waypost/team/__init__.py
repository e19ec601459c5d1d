"""What a clone shares with its team, beyond git."""
