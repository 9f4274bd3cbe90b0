"""Plain interaction records, as they come over HTTP, from Kafka and in files."""

from monitor.sources.records.reader import RecordReader, read_records

__all__ = ["RecordReader", "read_records"]
