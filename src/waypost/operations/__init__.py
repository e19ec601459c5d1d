"""One typed function for each thing that a user can do. Every door calls these."""
