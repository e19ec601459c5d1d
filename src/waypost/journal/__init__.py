"""The private, redacted record of what agents were asked and what they did."""
