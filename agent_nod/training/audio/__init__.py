"""Trains the models that hear speech, on synthetic voices."""
