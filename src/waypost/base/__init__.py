"""What every feature shares: one of each kind of plumbing."""
