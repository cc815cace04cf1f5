"""Plans and events to head angles."""
