"""A worktree for each of several agents that work at once."""
