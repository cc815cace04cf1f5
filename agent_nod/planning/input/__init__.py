"""Admits each chunk of text, times or audio, and hands on what it settles."""
