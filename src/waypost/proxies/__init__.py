"""Other MCP servers, chained behind Waypost's one connection."""

PATH = ".waypost/proxies.toml"
SEPARATOR = "__"
"""Between a server's name and its tool's."""
CHAINED = "WAYPOST_PROXIED"
"""Set for a proxied server. A Waypost that finds it puts no gates, and chains nothing, since that might never end."""
