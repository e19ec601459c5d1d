"""`share`: the team server for an hour on a LAN, with no accounts."""
