"""From spans to interactions: decoding, assembly, and one module per dialect."""
