"""Dimensions that a language model rates. Start from `client.Judge` and `questions`."""
