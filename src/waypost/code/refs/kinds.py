"""The words in which references are described."""

DEFINITION, IMPORT, CALL, USE = "definition", "import", "call", "use"
REFERENCES = (DEFINITION, CALL, USE, IMPORT)

COMMENT, STRING, TEXT = "comment", "string", "text"
NAMESAKE = "namesake"
"""Code that spells the name but, by scope or import, means something else."""

KEY, LOCAL = "(key)", "(local)"
"""In place of a receiver: the name is a key or a field, or it is a function's own variable."""

Row = tuple[int, int, str, str, str, str]
"""The line, column, kind, receiver, enclosing definition and text of one occurrence."""
