"""The hook door: one short process for each event of a coding client."""
