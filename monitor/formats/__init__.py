"""The only readers of outside data: messages, records, OTLP, JSON and CSV."""
