"""One reader for each way of declaring routes. A reader sees one file, and adds to its findings."""
