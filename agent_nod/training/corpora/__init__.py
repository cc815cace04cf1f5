"""Readers of annotated speech and text."""
