"""The drop detector, live and replayed."""
