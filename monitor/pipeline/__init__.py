"""Sampling, scoring, redaction and storing."""
