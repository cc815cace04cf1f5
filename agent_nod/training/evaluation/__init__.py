"""Measures the models against people and baselines."""
