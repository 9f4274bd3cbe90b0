"""A simulated support agent to try the service on."""
