"""Other MCP servers, chained behind Waypost's one connection."""

PATH = ".waypost/proxies.toml"
SEPARATOR = "__"
"""Between a server's name and its tool's."""
