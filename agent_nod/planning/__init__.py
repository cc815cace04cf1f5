"""Scores to gestures."""
