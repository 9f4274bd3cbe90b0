"""Where scores go: Prometheus and OpenTelemetry events."""
