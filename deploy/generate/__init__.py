"""The one source of the alert rules and the dashboard. `python -m deploy.generate` writes them."""
