"""Loops, validators, skills and rules that an organisation publishes, and that its projects pin."""
