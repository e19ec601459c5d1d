"""Where a name is defined and used, and who calls whom."""
