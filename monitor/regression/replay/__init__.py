"""Answers an agent's tool calls from a case's recording, so that no real tool runs."""
