"""Detected nods, in forms that people can check."""
