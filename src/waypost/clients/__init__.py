"""What each coding client says and stores, turned into neutral events."""
