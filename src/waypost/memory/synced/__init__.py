"""What the team server brought, kept outside the tree and laid over it."""
