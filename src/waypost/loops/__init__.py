"""Loops: skills, validators and gates that take a job from a spec to a pull request."""
