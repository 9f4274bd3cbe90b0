"""Whether a candidate is better or worse than its baseline, and what to do about it."""
