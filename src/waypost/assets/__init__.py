"""A web project's static side: references between its files, and its images."""
