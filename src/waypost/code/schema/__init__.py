"""The tables that a project's migrations, dumps and models describe."""
