"""Text to tagged, timed sentences."""
