"""HTTP: ingest, probes, the JSON API and the review pages."""
