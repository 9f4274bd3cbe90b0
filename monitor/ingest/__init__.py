"""How data comes in: HTTP, gRPC, the inbox, Kafka and files."""
