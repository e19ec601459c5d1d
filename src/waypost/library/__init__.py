"""The docs of the libraries that a project uses, at the versions that it uses."""
