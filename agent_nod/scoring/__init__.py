"""How likely a nod is on each word."""
