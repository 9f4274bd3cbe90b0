"""Reads eval sets: google-adk's and adk-rust's, their older forms, and JSON Lines."""
