"""Handing a task, and the work that is not pushed, to another machine."""
