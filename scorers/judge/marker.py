"""How the judge's own calls are told from an agent's, so that they are never scored."""

MARKER = "[agent-monitor judge]"
"""Every system prompt of the judge begins with this."""
