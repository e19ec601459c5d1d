"""Tasks folded from the journal, and the brief that hands one to the next agent."""
