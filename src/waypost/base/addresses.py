"""Telling this machine from the network."""

from __future__ import annotations

from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """No name is looked up. One below `.localhost` does not count, since a resolver may ask the network for it."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
