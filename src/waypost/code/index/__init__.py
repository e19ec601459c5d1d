"""The index, and what keeps it true to the working tree."""
