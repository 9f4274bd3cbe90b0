"""The agent-monitor service and its commands."""
