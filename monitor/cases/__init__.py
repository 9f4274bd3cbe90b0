"""Failures as regression cases: harvest, review and export."""
