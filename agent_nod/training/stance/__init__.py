"""Teaches and measures the English classifier of yes, no, bad news, questions and distress."""
