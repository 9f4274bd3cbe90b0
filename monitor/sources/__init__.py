"""Where interactions come from: OTLP, the inbox, Kafka and files."""
