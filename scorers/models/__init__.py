"""Scorers that run a local model. They need the `models` extra."""
