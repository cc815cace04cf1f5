"""Finds what is spoken in plain text, Markdown, SSML and HTML."""
