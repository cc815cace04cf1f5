"""Ways to reach the service: requests, events, addresses and keys."""
