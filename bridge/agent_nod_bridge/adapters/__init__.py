"""Adapters from the service to animation engines."""
