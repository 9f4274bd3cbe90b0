"""The pipeline: sampling, scoring at once, and the scores that come later."""
