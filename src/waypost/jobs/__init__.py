"""A job: its documents, its state and its approvals."""
